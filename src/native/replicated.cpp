// The replicated kind: an index for each row, then the elements that the indexes point to.

#include <bit>
#include <string>
#include <unordered_map>

#include "columns/column_data.hpp"
#include "columns/row_form.hpp"
#include "native/indexes.hpp"
#include "native/kinds.hpp"
#include "native/wrapper.hpp"

namespace colwire::native {
namespace {

class ReplicatedReader final : public WrapperReader {
 public:
  using WrapperReader::WrapperReader;

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    const unsigned width = co_await read_head(in, rows);
    const std::uint64_t start = in.offset();
    Buffer packed;
    co_await in.read(packed, rows, width);
    const std::uint64_t count = co_await in.varuint();
    require_below(packed, width, count, start, "the index of a replicated element");
    const Column elements = co_await inner().read_data(in, count);
    const Indexes indexes(packed.data(), rows, width);
    const Buffer wide = pack_indexes(rows, sizeof(std::uint64_t), [&](std::size_t row) { return indexes[row]; });
    co_return elements.take(wide.as<std::uint64_t>());
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    const unsigned width = co_await read_head(in, rows);
    co_await in.skip(rows, width);
    const std::uint64_t count = co_await in.varuint();
    co_await inner().skip_data(in, count);
  }

 private:
  /// Returns the width of an index.
  static Task<unsigned> read_head(Input& in, std::uint64_t rows) {
    const std::uint64_t start = in.offset();
    const std::uint64_t size = co_await in.varuint();
    if (size != rows) fail_at(start, ErrorCode::corrupt, "expected {} replicated rows, found {}", rows, size);
    const auto width = co_await in.fixed<std::uint8_t>();
    if (width > 8 || !std::has_single_bit(width)) {
      fail_at(in.offset() - 1, ErrorCode::corrupt, "expected indexes of 1, 2, 4 or 8 bytes, found {}", width);
    }
    co_return width;
  }
};

class ReplicatedWriter final : public WrapperWriter {
 public:
  ReplicatedWriter(std::span<const std::uint64_t> indexes, std::size_t count, WriterPtr elements)
      : WrapperWriter(std::move(elements)),
        width_(index_width_for(count)),
        indexes_(pack_indexes(indexes.size(), width_, [indexes](std::size_t row) { return indexes[row]; })),
        count_(count) {}

 private:
  void write_own(Output& out) const override {
    out.varuint(indexes_.size() / width_);
    out.fixed(static_cast<std::uint8_t>(width_));
    out.lend(indexes_.view());
    out.varuint(count_);
  }

  unsigned width_;
  Buffer indexes_;
  std::size_t count_;
};

}  // namespace

ReaderPtr replicated_reader(const Type& type, ReaderPtr elements) {
  return std::make_unique<ReplicatedReader>(type, std::move(elements));
}

WriterPtr replicated_writer(const Column& column, const KindTree& inner, const WriteContext& context) {
  std::unordered_map<std::string, std::uint64_t> index_of;  // By row form, which every type has.
  std::vector<std::uint64_t> indexes;
  std::vector<std::uint64_t> first_rows;
  Buffer value;
  for (std::size_t row = 0; row < column.size(); ++row) {
    value.clear();
    write_row_form(column, row, value);
    const auto [entry, added] = index_of.try_emplace(std::string(value.view()), first_rows.size());
    if (added) first_rows.push_back(row);
    indexes.push_back(entry->second);
  }
  WriterPtr elements = make_writer(column.take(first_rows), inner, context);
  return std::make_unique<ReplicatedWriter>(indexes, first_rows.size(), std::move(elements));
}

}  // namespace colwire::native
