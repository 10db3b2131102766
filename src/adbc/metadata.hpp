#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arrow/node.hpp"
#include "insert/questions.hpp"

// The answers to ADBC's questions about a server, in the schemas that adbc.h gives. ClickHouse's databases are the
// schemas of one catalog, whose name is empty.

namespace colwire::adbc {

/// Patterns with `%` and `_`. One that is not set takes all.
struct Filter {
  std::optional<std::string> catalog{};
  std::optional<std::string> database{};
  std::optional<std::string> table{};
  std::optional<std::string> column{};
  std::optional<std::vector<std::string>> table_types{};
};

arrow::Node info(const ServerInfo& server, std::optional<std::span<const std::uint32_t>> codes);
arrow::Node objects(const inserting::Questions& server, int depth, const Filter& filter);
arrow::Node table_types();
arrow::Node statistics(const inserting::Questions& server, const Filter& filter);
arrow::Node statistic_names();

/// Throws `ADBC_STATUS_NOT_FOUND` unless `name` is that of the catalog.
void require_catalog(std::string_view name);

/// As SQL. An empty `database` is the current one.
std::string table_in(std::string_view database, std::string_view table);

}  // namespace colwire::adbc
