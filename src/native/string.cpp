// String: each value after its length or, from revision 54492, all offsets and then all bytes.

#include <algorithm>

#include "base/budget.hpp"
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

class LengthsReader final : public ColumnReader {
 public:
  LengthsReader(Type type, std::uint64_t max_length) : type_(std::move(type)), max_length_(max_length) {}

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    Buffer offsets = first_offset();
    offsets.room(in.worth_reserving(Budget::require(rows, sizeof(std::uint64_t))));
    Buffer bytes;
    bytes.room(std::min(rows * (typical_length_ + 1), std::max(last_bytes_ + last_bytes_ / 8, smallest_window)));

    for (Rest rest{.rows = rows}; rest.rows > 0;) {
      co_await in.more();
      if (split_available(in, rest, offsets, bytes)) continue;

      // A length that is long, or may end in a later chunk.
      const std::uint64_t start = in.offset();
      const std::uint64_t length = co_await in.varuint();
      if (length > max_length_) fail_too_long(length, max_length_, start);
      rest.missing = Budget::require(length);
      if (length != 0) continue;
      offsets.append_fixed(std::uint64_t{bytes.size()});
      --rest.rows;
    }
    if (rows != 0) typical_length_ = bytes.size() / rows;
    last_bytes_ = bytes.size();
    co_return make_string(type_, std::move(offsets), std::move(bytes));
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    while ((rows = skip_short(in, rows)) > 0) {
      const std::uint64_t length = co_await in.varuint();
      co_await in.skip(length);
      --rows;
    }
  }

 private:
  static constexpr std::uint64_t smallest_window = 4096;

  struct Rest {
    std::uint64_t rows;
    std::uint64_t missing = 0;  // Of the first of them, if it has been begun.
  };

  /// Takes what has arrived, as far as `bytes` has room. False if the kernel leaves the next length to us.
  bool split_available(Input& in, Rest& rest, Buffer& offsets, Buffer& bytes) const {
    // The kernel knows of no limit, so under a low one it gets no further than the string that we have checked.
    const std::uint64_t rows = max_length_ >= simd::longest_kernel_string ? rest.rows : rest.missing != 0 ? 1 : 0;
    char* const bytes_end =
        bytes.room(std::max<std::size_t>(std::min<std::uint64_t>(rest.missing, in.available().size()), 1));
    const std::size_t size = std::min(in.available().size(), bytes.capacity() - bytes.size());
    char* const offsets_end = offsets.room(std::min<std::uint64_t>(rows, size) * sizeof(std::uint64_t));
    const char* const start = in.available().data();
    simd::StringSplit split{.in = start,
                            .in_end = start + size,
                            .rows = rows,
                            .bytes_start = bytes.data(),
                            .bytes = bytes_end,
                            .offsets = reinterpret_cast<std::uint64_t*>(offsets_end),
                            .missing = rest.missing};
    simd::split_strings(split, typical_length_);
    in.advance(split.in - start);
    bytes.commit(split.bytes);
    offsets.commit(reinterpret_cast<char*>(split.offsets));
    rest = {rest.rows - (rows - split.rows), split.missing};
    return split.in != start;
  }

  /// Passes the strings that are whole and have a one-byte length. Returns how many rows are left.
  static std::uint64_t skip_short(Input& in, std::uint64_t rows) {
    const std::string_view bytes = in.available();
    std::size_t at = 0;
    for (; rows > 0 && at < bytes.size(); --rows) {
      const auto length = static_cast<std::uint8_t>(bytes[at]);
      if (length > 0x7f || length >= bytes.size() - at) break;
      at += 1 + length;
    }
    in.advance(at);
    return rows;
  }

  Type type_;
  std::uint64_t max_length_;

  // Blocks are alike, so the last one sizes the next.
  std::uint64_t typical_length_ = 16;
  std::uint64_t last_bytes_ = 0;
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
    Buffer bytes;
    co_await in.read(bytes, ends.back());
    co_return make_string(type_, std::move(offsets), std::move(bytes));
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
  StringWriter(Column column, StringLayout layout) : column_(std::move(column)), layout_(layout) {}

  void write_data(Output& out) const override {
    if (layout_ == StringLayout::lengths) return write_with_lengths(out);
    write_offsets(column_, out);
    out.write(column_.bytes());
  }

 private:
  void write_with_lengths(Output& out) const {
    const std::size_t rows = column_.size();
    const std::string_view bytes = column_.bytes();
    const std::size_t room = std::min(Output::batch_bytes / 2, bytes.size() + 2 * rows);
    for (std::size_t row = 0; row < rows;) {
      Buffer& pending = out.pending();
      char* const start = pending.room(room);
      simd::StringJoin join{bytes.data(), column_.offsets().data() + row, rows - row, start, start + room};
      simd::join_strings(join, bytes.size() / rows);
      pending.commit(join.out);
      row = rows - join.rows;
      if (row < rows) out.string(bytes_at(column_, row++));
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
