#pragma once

#include <colwire/column.hpp>
#include <colwire/detail/access.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

// Looking at one row of a column, for code that has to go value by value.

namespace colwire {

struct Cell {
  const Column* column;
  std::size_t row;
};

using detail::Cells;
using detail::cells_of;

/// The bytes of a row in the fixed or string layout.
inline std::string_view bytes_at(const Column& column, std::size_t row) { return cells_of(column)[row]; }

/// Where the value of a row in the variant layout stands, inside the shared variant if need be. Nothing for NULL.
inline std::optional<Cell> alternative_at(const Column& column, std::size_t row) {
  const std::uint64_t index = column.indexes()[row];
  if (index >= column.children().size()) return std::nullopt;
  const Cell cell{&column.child(index), column.positions()[row]};
  return cell.column->type().layout() == Layout::variant ? alternative_at(*cell.column, cell.row) : cell;
}

/// The order among typed paths, and among dynamic ones.
enum class PathOrder { stored, reversed };

/// Calls `visit(path, cell)` for each path that a row of a JSON column has: typed, dynamic, then shared.
/// The cells of all but typed paths are in Dynamic columns, and never NULL.
template <typename Visit>
void for_each_member(const Column& object, std::size_t row, Visit&& visit, PathOrder order = PathOrder::stored) {
  const std::size_t typed = object.type().children().size();
  const std::size_t count = object.paths().size();
  for (std::size_t nth = 0; nth < count; ++nth) {
    const std::size_t i = order == PathOrder::stored ? nth : (nth < typed ? typed : typed + count) - 1 - nth;
    const Column& values = object.child(i);
    if (i < typed || alternative_at(values, row)) visit(std::string_view(object.paths()[i]), Cell{&values, row});
  }
  const Column& shared = object.children().back();
  const Column& entries = shared.child(0);
  for (std::size_t i = shared.offsets()[row]; i < shared.offsets()[row + 1]; ++i) {
    if (alternative_at(entries.child(1), i)) visit(bytes_at(entries.child(0), i), Cell{&entries.child(1), i});
  }
}

}  // namespace colwire
