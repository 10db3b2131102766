#pragma once

#include <colwire/sql.hpp>

#include <span>
#include <string>

// A caller's names, made safe to send.

namespace colwire::client {

/// What follows the table in an INSERT: a space and the names in parentheses, or nothing if there are none.
std::string column_list(std::span<const std::string> names);

/// The statement that puts these roles in force, and no others.
std::string set_role_statement(std::span<const std::string> roles);

}  // namespace colwire::client
