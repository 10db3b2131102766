#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/sql_tokens.hpp"

// The `name = value` lists of SET and SETTINGS.

namespace colwire::client {

struct Assignment {
  std::string name;
  std::string literal;  ///< The value as SQL, which may also be `DEFAULT` or `{name:Type}`.
  std::string text;     ///< The value as a URL would give it: without quotes, and a number in decimal digits.

  bool is_default() const { return is_any(literal, {"DEFAULT"}); }
};

/// Reads as many as there are. Only in a SET can the first be a name alone, which means `name = 1`.
std::vector<Assignment> read_assignments(Tokens& tokens, bool in_set);

/// Takes a value: a number, a string, a name, or anything in brackets.
std::string_view next_literal(Tokens& tokens);

/// Takes `a.b.c`, and gives its parts without their quotes. Empty if the next token is not a name.
std::vector<std::string> next_name_parts(Tokens& tokens);

/// The same, with the parts joined by dots.
std::optional<std::string> next_dotted_name(Tokens& tokens);

}  // namespace colwire::client
