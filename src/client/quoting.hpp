#pragma once

#include <span>
#include <string>
#include <string_view>

// A caller's names, made safe to send.

namespace colwire::client {

/// `name` or `database.name`, quoted or not, as SQL that can only be that table.
std::string quote_table(std::string_view table);

/// What follows the table in an INSERT: a space and the names in parentheses, or nothing if there are none.
std::string column_list(std::span<const std::string> names);

/// The statement that puts these roles in force, and no others.
std::string set_role_statement(std::span<const std::string> roles);

}  // namespace colwire::client
