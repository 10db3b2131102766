#include <colwire/builder.hpp>
#include <colwire/client.hpp>

#include <algorithm>
#include <functional>

#include "base/fail.hpp"
#include "columns/column_data.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire {
namespace {

// A DateTime is the same instant in any zone, and `FORMAT Native` drops the zone, so dumps often differ just in that.
bool differ_only_in_zone(const Type& a, const Type& b) {
  const bool time = a.kind() == TypeKind::datetime || a.kind() == TypeKind::datetime64;
  return time && a.kind() == b.kind() && a.scale() == b.scale();
}

// An integer could count seconds, as in a CAST, or ticks, as in a builder.
bool has_unknown_unit(const Type& from, const Type& to) {
  const Type& a = types::unwrapped(from);
  const Type& b = types::unwrapped(to);
  const auto has_ticks = [](const Type& type) {
    return (type.kind() == TypeKind::datetime64 || type.kind() == TypeKind::time64) && type.scale() != 0;
  };
  if ((is_integer(a.kind()) && has_ticks(b)) || (has_ticks(a) && is_integer(b.kind()))) return true;
  if (a.kind() != b.kind() || a.kind() == TypeKind::variant || a.children().size() != b.children().size()) return false;
  return !std::ranges::equal(a.children(), b.children(), std::not_fn(has_unknown_unit));
}

// The server would convert too, but it wraps numbers and turns NULL into zero.
Column convert(const Column& column, const Field& field) {
  if (column.type() == field.type) return column;
  if (differ_only_in_zone(column.type(), field.type)) return with_type(column, field.type, {});
  if (has_unknown_unit(column.type(), field.type)) {
    throw Error(ErrorCode::type_mismatch,
                fmt::format("cannot put {} into {}: an integer does not tell whether it counts seconds or ticks",
                            excerpt(column.type().name()), excerpt(field.type.name())),
                {.column = field.name});
  }
  BlockBuilder builder{Schema({field})};
  ColumnBuilder values = builder.column(std::size_t{0});
  for (std::size_t row = 0; row < column.size(); ++row) values.append(column.at(row));
  return builder.finish().column(std::size_t{0});
}

}  // namespace

Block match_columns(const Block& block, const Schema& schema) {
  if (block.schema() == schema) return block;
  for (const Field& field : block.schema()) {
    if (!schema.find(field.name)) {
      fail(ErrorCode::type_mismatch, "the column {} is not one of those being written", excerpt(field.name));
    }
  }
  std::vector<Column> columns;
  for (const Field& field : schema) {
    const std::optional<std::size_t> index = block.schema().find(field.name);
    if (!index) fail(ErrorCode::type_mismatch, "the block lacks the column {}", excerpt(field.name));
    columns.push_back(convert(block.column(*index), field));
  }
  if (columns.size() != block.schema().size()) fail(ErrorCode::type_mismatch, "the block has a column name twice");
  return {schema, std::move(columns)};
}

}  // namespace colwire
