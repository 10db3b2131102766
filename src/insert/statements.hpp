#pragma once

#include <colwire/client.hpp>

#include <span>
#include <string>
#include <string_view>

#include "insert/feed.hpp"

// The SQL that an insert needs. `table` is already quoted.

namespace colwire::inserting {

/// A column that goes to the server.
struct Sent {
  Field field;

  /// It is followed by a UInt8 column that is 1 in the rows that are to get its DEFAULT.
  bool marked = false;
};

/// The SQL of what the server gives a column that has no value. Null if that is zero or empty.
const std::string* expression_of(const TableInfo& info, const std::string& column);
inline bool has_expression(const TableInfo& info, const std::string& column) {
  return expression_of(info, column) != nullptr;
}

/// An INSERT that takes the columns in this order. `settings` is a SETTINGS clause, or empty. `server_zone` is empty
/// unless the session has a zone of its own.
std::string insert_statement(std::string_view table, const TableInfo& info, std::span<const Sent> columns,
                             std::string_view settings, const std::string& server_zone);

/// A table with the columns of the feed's batch. `kind` is the words after CREATE.
std::string create_statement(std::string_view table, Feed& feed, bool deduplicates, std::string_view kind = "TABLE");

}  // namespace colwire::inserting
