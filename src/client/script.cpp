// Several statements in one text.

#include <colwire/error.hpp>
#include <colwire/sql.hpp>

#include <algorithm>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "client/statement.hpp"
#include "types/sql_tokens.hpp"

namespace colwire::sql {
namespace {

using client::Statement;

bool has_prefix(std::string_view format, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(
      prefixes, [format](auto prefix) { return equal_ignoring_case(format.substr(0, prefix.size()), prefix); });
}

/// Any other format may be binary, and then any byte may be data.
bool is_format_of_lines(std::string_view format) {
  return has_prefix(format, {"CSV", "TSV", "TabSeparated", "TSKV", "LineAsString", "CustomSeparated", "Regexp"});
}

bool has_empty_line(std::string_view blanks) {
  return blanks.find("\n\n") != std::string_view::npos || blanks.find("\n\r\n") != std::string_view::npos;
}

/// The size of the tokens before the first semicolon. A row of JSON never starts with a word, so there one that
/// follows an empty line starts a statement.
std::size_t size_of_tokens(std::string_view text, bool is_json) {
  const char* end = text.data();
  int depth = 0;
  Tokens tokens(text);
  for (std::string_view token; !(token = tokens.next()).empty() && token != ";"; end = token.data() + token.size()) {
    if (is_json && depth == 0 && is_word(token) && has_empty_line({end, token.data()})) break;
    depth += depth_change(token);
  }
  return end - text.data();
}

/// Whether a quote after `before` opens a field of CSV, whatever its delimiter. One inside a bare field is data.
bool opens_field(std::string_view before) {
  before = before.substr(0, before.find_last_not_of(' ') + 1);
  return before.empty() || std::string_view(",;|\t\"").find(before.back()) != std::string_view::npos;
}

/// Up to the first line end that is not in a value: between quotes in CSV, or after a backslash in TSV.
std::string_view first_row(std::string_view data, std::string_view format) {
  const bool has_quotes = has_prefix(format, {"CSV"});
  const bool has_escapes =
      has_prefix(format, {"TSV", "TabSeparated", "TSKV"}) && !has_prefix(format, {"TSVRaw", "TabSeparatedRaw"});
  std::size_t at = 0;
  for (; at < data.size() && data[at] != '\n'; ++at) {
    if (has_escapes && data[at] == '\\') {
      ++at;
    } else if (has_quotes && data[at] == '"' && opens_field(data.substr(0, at))) {
      at = std::min(data.find('"', at + 1), data.size());
    }
  }
  return data.substr(0, at);
}

/// With a semicolon, and perhaps a comment after it.
bool ends_as_statement(std::string_view row) {
  for (std::size_t at = row.find(';'); at != std::string_view::npos; at = row.find(';', at + 1)) {
    const std::string_view rest = trimmed(row.substr(at + 1));
    if (rest.empty() || rest.starts_with("-- ") || (rest.starts_with("/*") && rest.ends_with("*/"))) return true;
  }
  return false;
}

/// The size of the rows before the first empty line. `line` is the number of the first.
std::size_t size_of_lines(std::string_view data, std::string_view format, std::uint64_t line) {
  for (std::string_view rest = data; !rest.empty();) {
    const std::string_view row = first_row(rest, format);
    if (row.empty() || row == "\r") return row.data() - data.data();
    const bool seems_empty = row.find_first_not_of(" \r") == std::string_view::npos;
    if (seems_empty || (ends_as_statement(row) && !trimmed(row).ends_with('"'))) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{} is among the rows of an INSERT, but {}; end the rows with an empty line and no "
                              "semicolon, or run that INSERT by itself",
                              excerpt(row), seems_empty ? "has only spaces" : "ends as a statement does"),
                  {.line = line});
    }
    line += std::ranges::count(row, '\n') + 1;
    rest.remove_prefix(std::min(row.size() + 1, rest.size()));
  }
  return data.size();
}

/// Of the statement that `text` starts with, on `line`.
std::size_t statement_size(std::string_view text, std::uint64_t line, bool may_be_alone) {
  const std::size_t size = size_of_tokens(text, /*is_json=*/false);
  const Statement statement(text.substr(0, size));
  if (!statement.data_offset || is_any(statement.format, {"Values"})) return size;

  // If the data starts like a comment or with a semicolon, the tokens have ended before the line end that precedes it.
  const std::size_t line_end = std::min(text.find('\n', size), text.size() - 1);
  const std::size_t offset = statement.wants_rows ? Statement(text.substr(0, line_end + 1)).data_offset.value_or(size)
                                                  : *statement.data_offset;
  const std::string_view data = text.substr(offset);
  if (has_prefix(statement.format, {"JSON", "NDJSON"})) return offset + size_of_tokens(data, /*is_json=*/true);
  if (may_be_alone || !is_format_of_lines(statement.format)) return text.size();
  return offset + size_of_lines(data, statement.format, line + std::ranges::count(text.substr(0, offset), '\n'));
}

}  // namespace

std::vector<ScriptStatement> split_script(std::string_view text, TextIs text_is) {
  std::vector<ScriptStatement> statements;
  std::uint64_t line = 1;
  const char* counted = text.data();
  while (true) {
    Tokens tokens(text);
    while (tokens.accept(";")) {
    }
    text = tokens.rest();
    if (text.empty()) return statements;
    line += std::count(counted, text.data(), '\n');
    counted = text.data();
    const bool may_be_alone = statements.empty() && text_is == TextIs::maybe_one_statement;
    statements.push_back({text.substr(0, statement_size(text, line, may_be_alone)), line});
    text.remove_prefix(statements.back().sql.size());
  }
}

StatementInfo StatementInfo::of(std::string_view text) { return Statement(text); }

bool mentions(std::string_view text, std::string_view name) {
  for (Tokens tokens(text); !tokens.rest().empty();) {
    const std::string_view token = tokens.next();
    if (name_in(token) == name || string_in(token) == name) return true;
  }
  return false;
}

}  // namespace colwire::sql
