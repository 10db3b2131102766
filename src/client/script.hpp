#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// Several statements in one text.

namespace colwire::client {

struct ScriptStatement {
  std::string_view sql;    ///< From its first token on, and without its semicolon.
  std::uint64_t line = 0;  ///< Of that token, counted from 1.
};

/// What a text is known to be before it is read.
enum class TextIs {
  script,
  maybe_one_statement,  ///< The data of an INSERT that comes first may then have empty lines.
};

/// The statements of `text` that are not empty. An INSERT's data ends at a semicolon in Values and JSON, at an empty
/// line in any text format but Values, and otherwise with the text. Throws where data and SQL cannot be told apart.
std::vector<ScriptStatement> split_script(std::string_view text, TextIs text_is);

}  // namespace colwire::client
