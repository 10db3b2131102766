// Arrow's C structs, with anything in them but buffers that are shorter than they say.
//
// The input is one field, and then its children and its dictionary in the same form:
//
//   format, name, ClickHouse type    three strings
//   flags                            a byte, as in `Flag`
//   length, offset, null count       Int16 each
//   children, buffers                a byte for the number of each
//   each buffer                      a byte that is 0 if it is absent, or else 1 and a string

#include <colwire/arrow.hpp>

#include <algorithm>
#include <deque>
#include <initializer_list>

#include "arrow/field.hpp"
#include "base/cursor.hpp"
#include "base/split.hpp"
#include "promises.hpp"
#include "targets.hpp"

namespace colwire::fuzz {
namespace {

enum Flag : std::uint8_t { nullable = 1, has_dictionary = 2, is_huge = 4 };

/// Of each row in a buffer, by Arrow's specification.
std::uint64_t bits_per_row(std::string_view format, std::size_t buffer) {
  const auto starts = [format](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [format](std::string_view prefix) { return format.starts_with(prefix); });
  };
  const auto number_after = [format](std::size_t mark) {
    return parse_number<std::uint32_t>(format.substr(mark + 1)).value_or(0);
  };
  if (buffer == 0) return starts({"+u"}) ? 8 : 1;
  if (buffer > 1 && !starts({"+v"})) return 0;
  if (starts({"b"})) return 1;
  if (starts({"c", "C"})) return 8;
  if (starts({"s", "S", "e"})) return 16;
  if (starts({"i", "I", "f", "u", "z", "tdD", "tts", "ttm", "tiM", "+l", "+m", "+vl", "+ud"})) return 32;
  if (starts({"v", "tin", "_pl"})) return 128;
  if (starts({"w:"})) return std::uint64_t{8} * number_after(1);
  if (starts({"d:"})) return std::ranges::count(format, ',') == 2 ? number_after(format.rfind(',')) : 128;
  return 64;
}

/// Each buffer is an allocation of exactly the size that the array implies, so that a read past it is caught.
class MadeField {
 public:
  MadeField(Cursor& in, int depth) : format_(in.string()), name_(in.string()) {
    if (depth > 20) throw Error(ErrorCode::limit_exceeded, "deep enough");
    format_.resize(std::min(format_.size(), format_.find('\0')));
    if (const std::string_view type = in.string(); !type.empty())
      metadata_ = arrow::encode_metadata(arrow::type_key, type);
    const auto flags = in.fixed<std::uint8_t>();
    array.length = std::int64_t{in.fixed<std::int16_t>()} * ((flags & is_huge) != 0 ? std::int64_t{1} << 32 : 1);
    array.offset = in.fixed<std::int16_t>();
    array.null_count = in.fixed<std::int16_t>();
    array.n_children = in.fixed<std::uint8_t>();
    array.n_buffers = in.fixed<std::uint8_t>();
    read_buffers(in);
    for (std::int64_t i = 0; i < array.n_children; ++i) {
      MadeField& child = *parts_.emplace_back(std::make_unique<MadeField>(in, depth + 1));
      schemas_.push_back(&child.schema);
      arrays_.push_back(&child.array);
    }
    array.children = arrays_.data();
    array.release = [](ArrowArray* self) { self->release = nullptr; };
    schema = {.format = format_.c_str(),
              .name = name_.c_str(),
              .metadata = metadata_.empty() ? nullptr : metadata_.data(),
              .flags = (flags & nullable) != 0 ? ARROW_FLAG_NULLABLE : 0,
              .n_children = array.n_children,
              .children = schemas_.data(),
              .dictionary = nullptr,
              .release = [](ArrowSchema* self) { self->release = nullptr; },
              .private_data = nullptr};
    if ((flags & has_dictionary) == 0) return;
    MadeField& values = *parts_.emplace_back(std::make_unique<MadeField>(in, depth + 1));
    schema.dictionary = &values.schema;
    array.dictionary = &values.array;
  }

  ArrowSchema schema{};
  ArrowArray array{};

 private:
  void read_buffers(Cursor& in) {
    std::vector<std::int64_t> sizes;
    for (std::size_t index = 0; std::cmp_less(index, array.n_buffers); ++index) {
      const bool is_there = in.fixed<char>() != 0;
      std::string bytes(is_there ? in.string() : "");
      if (format_.starts_with('v') && index >= 2) {
        sizes.push_back(std::ssize(bytes));
        if (std::cmp_equal(index + 1, array.n_buffers)) bytes = bytes_of(sizes.data(), sizes.size() - 1);
      } else if (is_there) {
        bytes.resize(size_of(index));
      }
      const std::vector<char>& kept = buffers_.emplace_back(bytes.begin(), bytes.end());
      pointers_.push_back(is_there ? kept.data() : nullptr);
    }
    array.buffers = pointers_.data();
  }

  std::uint64_t size_of(std::size_t buffer) const {
    const bool is_string = format_ == "u" || format_ == "U" || format_ == "z" || format_ == "Z";
    const bool has_offsets = is_string || format_ == "+l" || format_ == "+L" || format_ == "+m";
    const std::uint64_t rows =
        std::max<std::int64_t>(array.offset + array.length, 0) + (has_offsets && buffer == 1 ? 1 : 0);
    if (rows > limits.max_block_bytes) throw Error(ErrorCode::limit_exceeded, "long enough");
    const std::uint64_t size =
        is_string && buffer == 2 ? last_offset() : (rows * bits_per_row(format_, buffer) + 7) / 8;
    if (size > limits.max_block_bytes) throw Error(ErrorCode::limit_exceeded, "large enough");
    return size;
  }

  std::uint64_t last_offset() const {
    const std::vector<char>& offsets = buffers_[1];
    if (offsets.empty()) return 0;
    const char* const end = offsets.data() + offsets.size();
    return std::max<std::int64_t>(
        bits_per_row(format_, 1) == 64 ? load<std::int64_t>(end - 8) : load<std::int32_t>(end - 4), 0);
  }

  std::string format_;
  std::string name_;
  std::string metadata_;
  std::deque<std::vector<char>> buffers_;
  std::vector<const void*> pointers_;
  std::vector<std::unique_ptr<MadeField>> parts_;
  std::vector<ArrowSchema*> schemas_;
  std::vector<ArrowArray*> arrays_;
};

/// The rows of a slice of the batch are those of the whole.
void check_last_row(const MadeField& batch, const Block& whole, const ArrowImportOptions& options) {
  ArrowArray slice = batch.array;
  slice.offset += std::exchange(slice.length, 1) - 1;
  Block last;
  const std::optional<Error> error = refusal_of([&] { last = import_arrow(batch.schema, slice, options); });
  if (hit_limit(error)) return;
  require(!error, "a slice of an Arrow batch is refused, but not the whole");
  check_same_values(whole.slice(whole.rows() - 1, 1), last, "slicing an Arrow batch");
}

}  // namespace

bool arrow_arrays(Case input) {
  ArrowImportOptions options{.null_as_default = input.flag(), .limits = limits};
  const bool structured = input.flag();
  std::optional<MadeField> batch;
  Block block;
  const std::optional<Error> error = refusal_of([&] {
    if (structured) options.structure = Schema::parse(input.line(), limits);
    Cursor in(input.bytes());
    batch.emplace(in, 0);
    block = import_arrow(batch->schema, batch->array, options);
  });
  if (error) return false;
  if (batch && block.rows() != 0) check_last_row(*batch, block, options);
  batch.reset();  // The block is a copy.
  check_promises(block, input);
  return true;
}

}  // namespace colwire::fuzz
