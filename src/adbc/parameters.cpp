#include "adbc/parameters.hpp"

#include <colwire/builder.hpp>

#include <algorithm>

#include "adbc/status.hpp"
#include "base/fail.hpp"
#include "types/make_type.hpp"

namespace colwire::adbc {
namespace {

std::vector<std::size_t> columns_for(const Placeholders& places, const Schema& schema, bool by_name) {
  if (by_name && places.are_marks()) {
    refuse(ADBC_STATUS_INVALID_ARGUMENT, "a ? has no name to be bound by; write {{name:Type}}");
  }
  if (!by_name) require_count(places.parameters().size(), schema.size());
  std::vector<std::size_t> columns;
  for (const client::Placeholder& parameter : places.parameters()) {
    const std::optional<std::size_t> column = by_name ? schema.find(parameter.name) : columns.size();
    if (!column) refuse(ADBC_STATUS_INVALID_ARGUMENT, "nothing is bound to the parameter {}", excerpt(parameter.name));
    columns.push_back(*column);
  }
  return columns;
}

Value default_of(const Type& type) {
  BlockBuilder builder(Schema({{"", type}}));
  builder.column(0).append_default();
  return builder.finish().column(0).at(0);
}

Type declared_type(const client::Placeholder& parameter) try {
  return parameter.type == "Identifier" ? types::plain(TypeKind::string) : Type::parse(parameter.type);
} catch (const Error&) {
  return {};
}

}  // namespace

Parameters::Parameters(ArrowArrayStream* stream, const Placeholders& places, bool by_name, const Limits& limits) {
  Reader reader = import_arrow(stream, {.limits = limits});
  const std::vector<std::size_t> columns = columns_for(places, reader.schema(), by_name);
  while (const std::optional<Block> block = reader.next()) {
    for (std::size_t row = 0; row < block->rows(); ++row) {
      std::vector<Value>& values = rows_.emplace_back();
      for (const std::size_t column : columns) values.push_back(block->column(column).at(row));
    }
  }
  if (reader.schema().empty()) rows_.resize(1);  // No columns is another way to bind nothing.
  for (const std::size_t column : columns) {
    const Type& type = types::unwrapped(reader.schema()[column].type);
    const auto is_null = [place = types_.size()](const std::vector<Value>& row) { return row[place].is_null(); };
    const bool has_null = type.kind() == TypeKind::nothing || std::ranges::any_of(rows_, is_null);
    types_.push_back(has_null && !type.admits_null() ? types::nullable(type) : type);
  }
}

Parameters Parameters::unknown(const Placeholders& places) {
  Parameters none;
  none.rows_.clear();
  for (const client::Placeholder& parameter : places.parameters()) {
    const Type type = declared_type(parameter);
    none.types_.push_back(type.kind() == TypeKind::nothing ? types::nullable(type) : type);
  }
  return none;
}

QueryOptions Parameters::bound(QueryOptions query, const Placeholders& places, std::size_t row) const {
  for (std::size_t i = 0; i < types_.size(); ++i) {
    if (rows_.empty()) {
      query.bound[places.name_of(i)] = [](const Type& type, const CastOptions&) { return default_of(type); };
    } else {
      query.bind(places.name_of(i), rows_[row][i]);
    }
  }
  return query;
}

void require_count(std::size_t parameters, std::size_t columns) {
  if (parameters == columns) return;
  refuse(ADBC_STATUS_INVALID_ARGUMENT, "the statement has {} parameters, and {} are bound", parameters, columns);
}

void export_parameters(const Placeholders& places, const ArrowExportOptions& mapping, ArrowSchema* out) {
  std::vector<Field> fields;
  for (const client::Placeholder& one : places.parameters()) fields.push_back({one.name, declared_type(one)});
  export_arrow(Schema(std::move(fields)), out, mapping);
}

}  // namespace colwire::adbc
