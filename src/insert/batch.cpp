#include "insert/batch.hpp"

#include <utility>

#include "base/fail.hpp"
#include "cast/cast.hpp"
#include "columns/column_data.hpp"

namespace colwire::inserting {
namespace {

std::size_t bytes_of(const Column& column) {
  constexpr std::size_t overhead = 256;  // So that a flood of tiny blocks counts too.
  const ColumnData& data = column.data();
  std::size_t bytes = overhead + (data.bytes ? data.bytes->size() : 0) + (data.offsets ? data.offsets->size() : 0);
  for (const Column& child : data.children) bytes += bytes_of(child);
  return bytes;
}

Column detached(const Column& column) {
  if (column.children().empty()) return packed(column);
  std::vector<Column> children;
  for (const Column& child : column.children()) children.push_back(detached(child));
  return with_type(column, column.type(), std::move(children));
}

}  // namespace

Block detached(const Block& block) {
  std::vector<Column> columns;
  for (const Column& column : block.columns()) columns.push_back(detached(column));
  return {block.schema(), std::move(columns)};
}

void Batch::add(Block block, std::size_t size) {
  rows += block.rows();
  bytes += size;
  blocks.push_back(std::move(block));
}

std::size_t bytes_of(const Block& block) {
  std::size_t bytes = 0;
  for (const Column& column : block.columns()) bytes += bytes_of(column);
  return bytes;
}

void write_by_place(Insert& insert, const Block& block, std::uint64_t rows_before) {
  const Schema& header = insert.schema();
  if (header.size() != block.schema().size()) {
    fail(ErrorCode::type_mismatch, "the server expects {} columns, not {}", header.size(), block.schema().size());
  }
  std::vector<Column> values;
  for (std::size_t i = 0; i < header.size(); ++i) {
    values.push_back(casting::cast_field(block.column(i), {block.schema()[i].name, header[i].type}, {}, rows_before));
  }
  insert.write({header, std::move(values)});
}

void add_statement(Progress& total, const Progress& ended) {
  const Progress before = std::exchange(total, ended);
  for (const auto counter : {&Progress::read_rows, &Progress::read_bytes, &Progress::written_rows,
                             &Progress::written_bytes, &Progress::result_rows, &Progress::elapsed_ns}) {
    total.*counter += before.*counter;
  }
}

}  // namespace colwire::inserting
