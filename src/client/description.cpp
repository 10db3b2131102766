#include "client/description.hpp"

#include <fmt/format.h>

#include <utility>

#include "types/type_name.hpp"

namespace colwire::client {

std::string cast_sql(std::string_view expression, std::string_view type) {
  return fmt::format("_CAST(({}), {})", expression, quote_text(type));
}

TableInfo read_description(std::span<const Block> blocks, const std::vector<std::string>& names, const Limits& limits) {
  TableInfo table;
  std::vector<Field> fields;
  std::vector<Field> ephemeral;
  for (const Block& block : blocks) {
    const auto columns = block.column("name").as<std::string_view>();
    const auto types = block.column("type").as<std::string_view>();
    const auto kinds = block.column("default_type").as<std::string_view>();
    const auto expressions = block.column("default_expression").as<std::string_view>();
    for (std::size_t row = 0; row < block.rows(); ++row) {
      const bool has_default = kinds[row] == "DEFAULT";
      const bool is_computed = !has_default && !kinds[row].empty();
      if (has_default) table.with_default.emplace(columns[row], expressions[row]);
      if (is_computed) {
        table.computed.emplace(columns[row], expressions[row].empty() ? "" : cast_sql(expressions[row], types[row]));
      }
      if (kinds[row] == "EPHEMERAL") ephemeral.push_back({std::string(columns[row]), Type::parse(types[row], limits)});
      if (is_computed && names.empty()) continue;
      fields.push_back({std::string(columns[row]), Type::parse(types[row], limits)});
    }
  }
  table.ephemeral = Schema(std::move(ephemeral));
  table.schema = Schema(std::exchange(fields, {}));
  for (const std::string& name : names) fields.push_back(table.schema[table.schema.index_of(name)]);
  if (!names.empty()) table.schema = Schema(std::move(fields));
  return table;
}

}  // namespace colwire::client
