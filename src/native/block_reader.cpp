#include "native/block_reader.hpp"

#include <algorithm>

#include "base/budget.hpp"
#include "native/block_info.hpp"
#include "native/kinds.hpp"
#include "types/schema_limits.hpp"

namespace colwire::native {
namespace {

/// ClickHouse's own bounds. They turn most bytes that are no block into a quick error.
void check_dimensions(std::uint64_t columns, std::uint64_t rows, std::uint64_t offset, const Limits& limits) {
  const std::uint64_t most_columns = std::max<std::uint64_t>(1'000'000, limits.max_columns);
  constexpr std::uint64_t most_rows = 1'000'000'000'000;
  if (columns > most_columns || rows > most_rows) {
    fail_at(offset, ErrorCode::corrupt, "expected at most {} columns and {} rows, found {} and {}", most_columns,
            most_rows, columns, rows);
  }
  if (columns == 0 && rows != 0) fail_at(offset, ErrorCode::corrupt, "found {} rows in a block of no columns", rows);
  types::check_column_count(columns, limits);
}

}  // namespace

BlockReader::BlockReader(const DecodeOptions& options)
    : revision_(options.revision),
      from_client_(options.from_client),
      wanted_(options.columns),
      buffers_schema_(options.buffers_schema),
      context_{.limits = options.limits,
               .string_offsets = revision_.has(Feature::string_offsets) && !buffers_schema_,
               .types = TypeReader(options.binary_types, options.limits),
               .server = ServerVersion(options.server_version)} {}

Task<Block> BlockReader::read(Input& in) {
  extents_.clear();
  return buffers_schema_ ? read_buffers(in) : read_native(in);
}

Task<Block> BlockReader::read_native(Input& in) {
  BlockInfo info;
  if (revision_.has(Feature::block_info)) info = co_await read_block_info(in, revision_);
  const std::uint64_t dimensions_offset = in.offset();
  const std::uint64_t count = co_await in.varuint();
  const std::uint64_t rows = co_await in.varuint();
  check_dimensions(count, rows, dimensions_offset, context_.limits);

  std::vector<Column> columns;
  while (columns.size() < count) {
    const std::uint64_t start = in.offset();
    Field field;
    field.name = co_await in.string(context_.limits.max_type_bytes, "max_type_bytes");
    Budget::charge(sizeof(Slot) + sizeof(Field) + sizeof(Column) + 2 * field.name.size());
    context_.path = field.name;
    field.type = co_await context_.types.read(in);
    const Slot& slot = slot_for(columns.size(), std::move(field));

    KindTree kinds;
    const std::uint64_t kinds_offset = in.offset();
    if (revision_.has(Feature::kind_stacks)) kinds = co_await read_kinds(in, slot.field.type);
    if (kinds.own.detached && from_client_) {
      fail_at(kinds_offset, ErrorCode::corrupt, "found a detached column, which only a server may send");
    }
    const ReaderPtr custom = kinds.is_default() ? nullptr : make_reader(slot.field.type, kinds, context_);
    ColumnReader& reader = custom ? *custom : *slot.reader;
    Column column = co_await read_values(in, slot, reader, rows);
    columns.push_back(std::move(column));
    extents_.push_back({in.offset() - start, kinds.all()});
    context_.path.clear();
  }
  co_return assemble(std::move(columns), std::move(info));
}

Task<Block> BlockReader::read_buffers(Input& in) {
  const std::uint64_t dimensions_offset = in.offset();
  const auto count = co_await in.fixed<std::uint64_t>();
  const auto rows = co_await in.fixed<std::uint64_t>();
  if (count != buffers_schema_->size()) {
    fail_at(dimensions_offset, ErrorCode::corrupt, "expected the {} columns of the given structure, found {}",
            buffers_schema_->size(), count);
  }
  check_dimensions(count, rows, dimensions_offset, context_.limits);

  std::vector<Column> columns;
  for (const Field& field : *buffers_schema_) {
    context_.path = field.name;
    const Slot& slot = slot_for(columns.size(), field);
    const std::uint64_t start = in.offset();
    const auto size = co_await in.fixed<std::uint64_t>();
    Column column = co_await read_values(in, slot, *slot.reader, rows);
    if (const std::uint64_t used = in.offset() - start - sizeof(size); used != size) {
      fail_at(start, ErrorCode::corrupt, "the column has {} bytes, but its {} rows of {} take {}", size, rows,
              excerpt(field.type.name()), used);
    }
    columns.push_back(std::move(column));
    extents_.push_back({.bytes = in.offset() - start});
    context_.path.clear();
  }
  co_return assemble(std::move(columns), {});
}

Task<Column> BlockReader::read_values(Input& in, const Slot& slot, ColumnReader& reader, std::uint64_t rows) {
  if (rows == 0) co_return Column::empty(slot.field.type);  // Not even a prefix.
  co_await reader.read_prefix(in);
  if (slot.wanted) co_return co_await reader.read_data(in, rows);
  co_await reader.skip_data(in, rows);
  co_return Column();
}

BlockReader::Slot& BlockReader::slot_for(std::size_t position, Field field) {
  if (position < slots_.size() && slots_[position].field == field) return slots_[position];
  schema_.reset();
  slots_.resize(position);
  ReaderPtr reader = make_reader(field.type, context_);
  const bool wanted = wanted_.empty() || std::ranges::find(wanted_, field.name) != wanted_.end();
  slots_.push_back({std::move(field), std::move(reader), wanted});
  return slots_.back();
}

Block BlockReader::assemble(std::vector<Column> columns, BlockInfo info) {
  if (columns.empty()) return {Schema(), {}, std::move(info)};
  if (!schema_ || slots_.size() != columns.size()) {
    slots_.resize(columns.size());
    std::vector<Field> fields;
    for (const Slot& slot : slots_) fields.push_back(slot.field);
    schema_ = Schema(std::move(fields));
    selection_.clear();
    for (const std::string& name : wanted_) selection_.push_back(schema_->index_of(name));
    if (!wanted_.empty()) {
      std::vector<Field> selected;
      for (const std::size_t position : selection_) selected.push_back(slots_[position].field);
      schema_ = Schema(std::move(selected));
    }
  }
  if (wanted_.empty()) return {*schema_, std::move(columns), std::move(info)};
  std::vector<Column> selected;
  for (const std::size_t position : selection_) selected.push_back(columns[position]);
  return {*schema_, std::move(selected), std::move(info)};
}

}  // namespace colwire::native
