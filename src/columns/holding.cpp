#include "columns/holding.hpp"

#include <utility>
#include <vector>

#include "columns/column_data.hpp"

namespace colwire {
namespace {

std::size_t bytes_in(const Column& column) {
  constexpr std::size_t overhead = 256;  // So that a flood of tiny blocks counts too.
  const ColumnData& data = column.data();
  std::size_t bytes = overhead + (data.bytes ? data.bytes->size() : 0) + (data.offsets ? data.offsets->size() : 0);
  for (const Column& child : data.children) bytes += bytes_in(child);
  return bytes;
}

Column detached_column(const Column& column) {
  if (column.children().empty()) return packed(column);
  std::vector<Column> children;
  for (const Column& child : column.children()) children.push_back(detached_column(child));
  return with_type(column, column.type(), std::move(children));
}

}  // namespace

Block detached(const Block& block) {
  std::vector<Column> columns;
  for (const Column& column : block.columns()) columns.push_back(detached_column(column));
  return {block.schema(), std::move(columns)};
}

std::size_t bytes_of(const Block& block) {
  std::size_t bytes = 0;
  for (const Column& column : block.columns()) bytes += bytes_in(column);
  return bytes;
}

}  // namespace colwire
