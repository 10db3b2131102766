// String: each value after its length or, from revision 54492, all offsets and then all bytes.

#include <algorithm>
#include <array>
#include <utility>

#include "base/budget.hpp"
#include "base/input_run.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "native/families.hpp"
#include "native/indexes.hpp"
#include "simd/strings.hpp"

namespace colwire::native {
namespace {

[[noreturn]] void fail_too_long(std::uint64_t length, std::uint64_t limit, std::uint64_t offset) {
  fail_limit(fmt::format("a string of {} bytes", length), "max_string_bytes", limit, offset);
}

/// Finds where each string ends, and moves none: the column keeps the run of lengths and strings as it is.
class LengthsReader final : public ColumnReader {
 public:
  LengthsReader(Type type, std::uint64_t max_length) : type_(std::move(type)), max_length_(max_length) {}

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    Buffer ends = first_offset();
    ends.room(in.worth_reserving(Budget::require(rows, sizeof(std::uint64_t))));
    const std::uint64_t likely_size = rows * (typical_size_ + 1);
    // Before the first block nothing is known, and borrowing is tried.
    InputRun run(in, last_size_ == 0 ? SIZE_MAX : likely_size,
                 std::min(likely_size, std::max(last_size_ + last_size_ / 8, smallest_room)));

    std::uint64_t end = 0;  // Of the last string that was found.
    for (std::uint64_t left = rows; left > 0 || run.size() < end;) {
      const std::uint64_t missing = end - run.size();
      co_await run.more(missing + left, std::min(missing + left * typical_size_ + smallest_room, step_bytes));
      if (run.size() < end || find_available(in, left, end, ends)) {
        run.take(end - run.size());
        continue;
      }
      const std::uint64_t length = co_await take_length(in, run);
      end = run.size() + length;
      ends.append_fixed(end);
      --left;
    }
    if (rows != 0) typical_size_ = end / rows;
    last_size_ = end;
    co_return make_string_in_place(type_, std::move(ends), run.finish(), true);
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    while (rows > 0) {
      co_await in.more();
      std::uint64_t size = skip_available(in, rows);
      if (size == 0) {
        size = co_await in.varuint();
        --rows;
      }
      co_await in.skip(size);
    }
  }

 private:
  static constexpr std::uint64_t smallest_room = 4096;
  static constexpr std::uint64_t step_bytes = std::uint64_t{128} << 10;  // If they are copied, it is from the cache.

  /// False if the kernel leaves the next length to us.
  bool find_available(const Input& in, std::uint64_t& left, std::uint64_t& end, Buffer& ends) const {
    if (max_length_ < simd::longest_kernel_string) return false;  // The kernel knows of no limit.
    const std::string_view bytes = in.available().substr(0, step_bytes);
    const std::uint64_t most = std::min<std::uint64_t>(left, bytes.size());
    simd::StringSearch search{bytes, most, end, reinterpret_cast<std::uint64_t*>(ends.room(most * sizeof(end)))};
    simd::find_strings(search, typical_size_);
    ends.commit(reinterpret_cast<char*>(search.ends));
    left -= most - search.rows;
    return std::exchange(end, search.end) != search.end;
  }

  /// Returns how many bytes the strings take that it has counted off `rows`.
  std::uint64_t skip_available(const Input& in, std::uint64_t& rows) {
    std::array<std::uint64_t, 2048> ends;  // NOLINT(cppcoreguidelines-pro-type-member-init): only ever written.
    const std::uint64_t most = std::min<std::uint64_t>(rows, ends.size());
    simd::StringSearch search{in.available(), most, 0, ends.data()};
    simd::find_strings(search, typical_size_);
    rows -= most - search.rows;
    if (search.rows != most) typical_size_ = search.end / (most - search.rows);
    return search.end;
  }

  /// For a length that is long, or may end in a later chunk.
  Task<std::uint64_t> take_length(Input& in, InputRun& run) const {
    const std::uint64_t offset = in.offset();
    const std::size_t start = run.size();
    VarUIntParser parser;
    for (bool is_whole = false; !is_whole; run.take(1)) {
      co_await in.more();
      is_whole = parser.push(in.available().front());
    }
    if (parser.value() > max_length_) fail_too_long(parser.value(), max_length_, offset);

    // A column tells a string's length from the size of the two together, so that must have its shortest form.
    std::array<char, max_varuint_bytes> digits{};
    const std::string_view shortest(digits.data(), store_varuint(digits.data(), parser.value()));
    if (run.size() - start != shortest.size()) run.replace_end(start, shortest);
    co_return Budget::require(parser.value());
  }

  Type type_;
  std::uint64_t max_length_;

  // Blocks are alike, so the last one sizes the next. These count the lengths too.
  std::uint64_t typical_size_ = 16;
  std::uint64_t last_size_ = 0;
};

class OffsetsReader final : public ColumnReader {
 public:
  OffsetsReader(Type type, std::uint64_t max_length) : type_(std::move(type)), max_length_(max_length) {}

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    const std::uint64_t start = in.offset();
    Buffer offsets = co_await read_offsets(in, rows, "a string");
    const std::span<const std::uint64_t> ends = offsets.as<std::uint64_t>();
    for (std::size_t row = 0; ends.back() > max_length_ && row < rows; ++row) {
      const std::uint64_t length = ends[row + 1] - ends[row];
      if (length > max_length_) fail_too_long(length, max_length_, start + row * sizeof(std::uint64_t));
    }
    SharedBuffer bytes = co_await in.borrow(ends.back());
    co_return make_string_in_place(type_, std::move(offsets), std::move(bytes), false);
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    const std::uint64_t size = co_await skip_offsets(in, rows);
    co_await in.skip(size);
  }

 private:
  Type type_;
  std::uint64_t max_length_;
};

class StringWriter final : public ColumnWriter {
 public:
  StringWriter(const Column& column, StringLayout layout)
      : column_(layout == StringLayout::offsets && column.data().has_lengths ? packed(column) : column),
        layout_(layout) {}

  void write_data(Output& out) const override {
    if (layout_ == StringLayout::lengths && !column_.data().has_lengths) return write_with_lengths(out);
    if (layout_ == StringLayout::offsets) write_offsets(column_, out);
    out.lend(column_.data().bytes->view());
  }

 private:
  void write_with_lengths(Output& out) const {
    const std::size_t rows = column_.size();
    const std::string_view bytes = column_.data().bytes->view();
    const std::size_t room = std::min(Output::batch_bytes / 2, bytes.size() + 2 * rows);
    for (std::size_t row = 0; row < rows;) {
      Buffer& pending = out.pending();
      char* const start = pending.room(room);
      simd::StringJoin join{bytes.data(), column_.offsets().data() + row, rows - row, start, start + room};
      simd::join_strings(join, bytes.size() / rows);
      pending.commit(join.out);
      row = rows - join.rows;
      if (row == rows) break;
      const std::string_view left_out = bytes_at(column_, row++);
      out.varuint(left_out.size());
      out.lend(left_out);
    }
  }

  Column column_;
  StringLayout layout_;
};

}  // namespace

ReaderPtr string_reader(const Type& type, StringLayout layout, const Limits& limits) {
  if (layout == StringLayout::offsets) return std::make_unique<OffsetsReader>(type, limits.max_string_bytes);
  return std::make_unique<LengthsReader>(type, limits.max_string_bytes);
}

WriterPtr string_writer(const Column& column, StringLayout layout) {
  return std::make_unique<StringWriter>(column, layout);
}

}  // namespace colwire::native
