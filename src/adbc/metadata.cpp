#include "adbc/metadata.hpp"

#include <colwire/version.h>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "adbc/literal.hpp"
#include "adbc/status.hpp"
#include "base/fail.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"
#include "types/type_name.hpp"

namespace colwire::adbc {
namespace {

using inserting::Questions;

Shape not_null(Shape shape) {
  shape.nullable = false;
  return shape;
}

Shape list_of(std::string name, std::string format) { return {std::move(name), "+l", {{"item", std::move(format)}}}; }
Shape structs(std::string name, std::vector<Shape> fields) {
  return {std::move(name), "+l", {{"item", "+s", std::move(fields)}}};
}

Shape column_shapes() {
  return structs("table_columns", {not_null({"column_name", "u"}),
                                   {"ordinal_position", "i"},
                                   {"remarks", "u"},
                                   {"xdbc_data_type", "s"},
                                   {"xdbc_type_name", "u"},
                                   {"xdbc_column_size", "i"},
                                   {"xdbc_decimal_digits", "s"},
                                   {"xdbc_num_prec_radix", "s"},
                                   {"xdbc_nullable", "s"},
                                   {"xdbc_column_def", "u"},
                                   {"xdbc_sql_data_type", "s"},
                                   {"xdbc_datetime_sub", "s"},
                                   {"xdbc_char_octet_length", "i"},
                                   {"xdbc_is_nullable", "u"},
                                   {"xdbc_scope_catalog", "u"},
                                   {"xdbc_scope_schema", "u"},
                                   {"xdbc_scope_table", "u"},
                                   {"xdbc_is_autoincrement", "b"},
                                   {"xdbc_is_generatedcolumn", "b"}});
}

Shape table_shapes() {
  const Shape usage = structs(
      "constraint_column_usage",
      {{"fk_catalog", "u"}, {"fk_db_schema", "u"}, not_null({"fk_table", "u"}), not_null({"fk_column_name", "u"})});
  const Shape constraints = structs("table_constraints", {{"constraint_name", "u"},
                                                          not_null({"constraint_type", "u"}),
                                                          not_null(list_of("constraint_column_names", "u")),
                                                          usage});
  return structs("db_schema_tables",
                 {not_null({"table_name", "u"}), not_null({"table_type", "u"}), column_shapes(), constraints});
}

/// Its code in JDBC's `Types`, which holds all its values.
int jdbc_type(const Type& type) {
  // clang-format off
  enum { tinyint = -6, bigint = -5, binary = -2, decimal = 3, integer = 4, smallint = 5, real = 7, float64 = 8,
         varchar = 12, boolean = 16, date = 91, timestamp = 93, other = 1111, structure = 2002, array = 2003 };
  // clang-format on
  switch (type.kind()) {
    case TypeKind::boolean: return boolean;
    case TypeKind::int8: return tinyint;
    case TypeKind::uint8:
    case TypeKind::int16: return smallint;
    case TypeKind::uint16:
    case TypeKind::int32: return integer;
    case TypeKind::uint32:
    case TypeKind::int64: return bigint;
    case TypeKind::bfloat16:
    case TypeKind::float32: return real;
    case TypeKind::float64: return float64;
    case TypeKind::date:
    case TypeKind::date32: return date;
    case TypeKind::datetime:
    case TypeKind::datetime64: return timestamp;
    case TypeKind::enum8:
    case TypeKind::enum16:
    case TypeKind::string: return varchar;
    case TypeKind::fixed_string: return binary;
    case TypeKind::array: return array;
    case TypeKind::tuple: return structure;
    default: return is_integer(type.kind()) || type.kind() == TypeKind::decimal ? decimal : other;
  }
}

/// A row of system.columns.
struct Described {
  const std::string& name;
  const std::string& type;
  const std::string& default_kind;
  const std::string& default_sql;
  const std::string& comment;
};

Datum column_datum(const Described& column, std::size_t position) {
  const auto unless_empty = [](const std::string& text) { return text.empty() ? Datum() : Datum(text); };
  Type whole;
  try {
    whole = Type::parse(column.type);
  } catch (const Error&) {  // A type of a later server has only its name.
    return Data{column.name, position, unless_empty(column.comment), {}, column.type};
  }
  const Type& type = types::unwrapped(whole);
  const bool is_decimal = type.kind() == TypeKind::decimal;
  const Datum bytes = type.kind() == TypeKind::fixed_string ? Datum(type.width()) : Datum();
  const Datum none;
  return Data{column.name,
              position,
              unless_empty(column.comment),
              jdbc_type(type),
              column.type,
              is_decimal ? Datum(type.precision()) : bytes,
              is_decimal || type.scale() != 0 ? Datum(type.scale()) : none,
              is_decimal ? Datum(10) : none,
              whole.admits_null(),
              unless_empty(column.default_sql),
              none,
              none,
              bytes,
              whole.admits_null() ? "YES" : "NO",
              none,
              none,
              none,
              false,
              column.default_kind == "MATERIALIZED" || column.default_kind == "ALIAS"};
}

std::string table_type_of(std::string_view database, std::string_view engine) {
  if (database.empty()) return "TEMPORARY TABLE";
  if (engine == "MaterializedView") return "MATERIALIZED VIEW";
  if (engine.ends_with("View")) return "VIEW";
  return engine == "Dictionary" ? "DICTIONARY" : "TABLE";
}

/// SQL that is true where `column` fits. ADBC's patterns have no escapes.
std::string fits(std::string_view column, const std::optional<std::string>& pattern) {
  if (!pattern) return "1";
  std::string escaped;
  for (const char c : *pattern) escaped.append(c == '\\' ? 2 : 1, c);
  return fmt::format("{} LIKE {}", column, quote_text(escaped));
}

/// The server's own databases come only when they are asked for. pandas would else take a new table called `events` or
/// `users` for one that exists.
std::string fits_database(std::string_view column, const Filter& filter) {
  if (filter.database) return fits(column, filter.database);
  return fmt::format("({0} = currentDatabase() OR lower({0}) NOT IN ('system', 'information_schema'))", column);
}

bool takes_catalog(const Filter& filter) {
  return filter.catalog.value_or("").find_first_not_of('%') == std::string::npos;
}

using ByDatabase = std::map<std::string, Data>;
using ByTable = std::map<std::pair<std::string, std::string>, Data>;

ByDatabase databases_of(const Questions& server, const Filter& filter) {
  ByDatabase databases;
  for (const auto& row : server.ask("SELECT name FROM system.databases WHERE " + fits_database("name", filter))) {
    databases[row[0]];
  }
  return databases;
}

ByTable columns_of(const Questions& server, const Filter& filter) {
  // A table's columns come in their order. Old servers have no `position`.
  const std::string sql = fmt::format(
      "SELECT database, table, name, type, default_kind, default_expression, comment, toString({}) "
      "FROM system.columns WHERE {} AND {}",
      fits("name", filter.column), fits_database("database", filter), fits("table", filter.table));
  ByTable columns;
  std::map<ByTable::key_type, std::size_t> counts;
  for (const auto& row : server.ask(sql)) {
    const std::pair table(row[0], row[1]);
    const std::size_t position = ++counts[table];
    if (row[7] == "1") columns[table].push_back(column_datum({row[2], row[3], row[4], row[5], row[6]}, position));
  }
  return columns;
}

Questions::Rows tables_of(const Questions& server, std::string_view third_column, const Filter& filter) {
  return server.ask(fmt::format("SELECT database, name, {} FROM system.tables WHERE {} AND {} ORDER BY name",
                                third_column, fits_database("database", filter), fits("name", filter.table)));
}

Data schemas_of(const Questions& server, int depth, const Filter& filter) {
  ByDatabase databases = databases_of(server, filter);
  const bool has_tables = depth != ADBC_OBJECT_DEPTH_DB_SCHEMAS;
  const bool has_columns = depth == ADBC_OBJECT_DEPTH_COLUMNS;
  ByTable columns = has_columns ? columns_of(server, filter) : ByTable();
  for (const auto& row : has_tables ? tables_of(server, "engine", filter) : Questions::Rows()) {
    const std::string type = table_type_of(row[0], row[2]);
    if (filter.table_types && std::ranges::count(*filter.table_types, type) == 0) continue;
    // No constraints: ClickHouse's primary key is not unique, as ADBC's is taken to be.
    databases[row[0]].emplace_back(has_columns ? Data{row[1], type, std::move(columns[{row[0], row[1]}]), Data()}
                                               : Data{row[1], type});
  }
  Data schemas;
  for (auto& [name, tables] : databases) schemas.emplace_back(Data{name, has_tables ? std::move(tables) : Datum()});
  return schemas;
}

}  // namespace

arrow::Node info(const ServerInfo& server, std::optional<std::span<const std::uint32_t>> codes) {
  enum { text, flag, number };
  const std::map<std::uint32_t, Data> known{{ADBC_INFO_VENDOR_NAME, {+text, "ClickHouse"}},
                                            {ADBC_INFO_VENDOR_VERSION, {+text, server.version}},
                                            {ADBC_INFO_VENDOR_SQL, {+flag, true}},
                                            {ADBC_INFO_VENDOR_SUBSTRAIT, {+flag, false}},
                                            {ADBC_INFO_DRIVER_NAME, {+text, "colwire"}},
                                            {ADBC_INFO_DRIVER_VERSION, {+text, COLWIRE_VERSION}},
                                            {ADBC_INFO_DRIVER_ADBC_VERSION, {+number, ADBC_VERSION_1_1_0}}};
  Data rows;
  for (const auto& [code, value] : known) {
    if (!codes || std::ranges::count(*codes, code) != 0) rows.emplace_back(Data{code, value});
  }
  const Shape entries = not_null({"entries", "+s", {not_null({"key", "i"}), list_of("value", "i")}});
  const Shape value{"info_value",
                    "+ud:0,1,2,3,4,5",
                    {{"string_value", "u"},
                     {"bool_value", "b"},
                     {"int64_value", "l"},
                     {"int32_bitmask", "i"},
                     list_of("string_list", "u"),
                     {"int32_to_int32_list_map", "+m", {entries}}}};
  return batch_of({not_null({"info_name", "I"}), value}, rows);
}

arrow::Node objects(const Questions& server, int depth, const Filter& filter) {
  if (depth < ADBC_OBJECT_DEPTH_ALL || depth > ADBC_OBJECT_DEPTH_TABLES) {
    refuse(ADBC_STATUS_INVALID_ARGUMENT, "expected a depth from 0 to 3, found {}", depth);
  }
  Data rows;
  if (takes_catalog(filter)) {
    rows.emplace_back(Data{"", depth == ADBC_OBJECT_DEPTH_CATALOGS ? Datum() : schemas_of(server, depth, filter)});
  }
  return batch_of({{"catalog_name", "u"}, structs("catalog_db_schemas", {{"db_schema_name", "u"}, table_shapes()})},
                  rows);
}

arrow::Node table_types() {
  Data rows;
  for (const char* type : {"DICTIONARY", "MATERIALIZED VIEW", "TABLE", "TEMPORARY TABLE", "VIEW"}) {
    rows.emplace_back(Data(1, type));
  }
  return batch_of({not_null({"table_type", "u"})}, rows);
}

arrow::Node statistics(const Questions& server, const Filter& filter) {
  constexpr int as_float = 2;
  Data rows;
  if (takes_catalog(filter)) {
    ByDatabase databases = databases_of(server, filter);
    for (const auto& row : tables_of(server, "ifNull(toString(total_rows), '')", filter)) {
      if (row[2].empty()) continue;
      // The count is approximate: it has deleted rows, and those that a merge will replace.
      const Data value{as_float, std::stod(row[2])};
      databases[row[0]].emplace_back(Data{row[1], {}, ADBC_STATISTIC_ROW_COUNT_KEY, value, true});
    }
    Data schemas;
    for (auto& [name, tables] : databases) schemas.emplace_back(Data{name, std::move(tables)});
    rows.emplace_back(Data{"", std::move(schemas)});
  }
  const Shape value{
      "statistic_value", "+ud:0,1,2,3", {{"int64", "l"}, {"uint64", "L"}, {"float64", "g"}, {"binary", "z"}}, false};
  const Shape each = structs("db_schema_statistics", {not_null({"table_name", "u"}),
                                                      {"column_name", "u"},
                                                      not_null({"statistic_key", "s"}),
                                                      value,
                                                      not_null({"statistic_is_approximate", "b"})});
  return batch_of(
      {{"catalog_name", "u"}, not_null(structs("catalog_db_schemas", {{"db_schema_name", "u"}, not_null(each)}))},
      rows);
}

arrow::Node statistic_names() {
  return batch_of({not_null({"statistic_name", "u"}), not_null({"statistic_key", "s"})}, {});
}

void require_catalog(std::string_view name) {
  if (name.empty()) return;
  refuse(ADBC_STATUS_NOT_FOUND, "there is no catalog {}; ClickHouse's databases are ADBC's schemas", excerpt(name));
}

std::string table_in(std::string_view database, std::string_view table) {
  if (table.empty()) refuse(ADBC_STATUS_INVALID_ARGUMENT, "expected the name of a table, found an empty one");
  return (database.empty() ? "" : quote_text(database, '`') + '.') + quote_text(table, '`');
}

}  // namespace colwire::adbc
