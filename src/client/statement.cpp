#include "client/statement.hpp"

#include <algorithm>

#include "base/unescape.hpp"
#include "client/sql_tokens.hpp"
#include "types/type_name.hpp"

namespace colwire::client {
namespace {

constexpr auto npos = std::string_view::npos;

Statement::Kind kind_of(Tokens tokens) {
  using Kind = Statement::Kind;
  const std::string_view first = tokens.next();
  if (is_any(first, {"SELECT", "WITH", "FROM", "("})) return Kind::select;
  if (is_any(first, {"SHOW", "DESCRIBE", "DESC", "EXISTS", "EXPLAIN"})) return Kind::inspect;
  if (is_any(first, {"INSERT"})) return Kind::insert;
  if (is_any(first, {"SET", "USE", "BEGIN", "START", "EXECUTE"})) return Kind::session;
  while (is_any(tokens.peek(), {"OR", "REPLACE"})) tokens.next();
  return is_any(tokens.next(), {"TEMPORARY"}) ? Kind::session : Kind::other;
}

// `name = value, ...`. A string is unquoted only as far as names of zones, formats and levels need.
void read_settings(Tokens tokens, Settings& settings) {
  do {
    const std::string_view name = bare_word(tokens.next());
    if (name.empty() || tokens.next() != "=") return;
    std::string value(tokens.next());
    while (value == "-" || value.ends_with('.') || tokens.peek() == ".") {
      if (tokens.peek().empty()) break;
      value += tokens.next();
    }
    settings[std::string(name)] = value.starts_with('\'') ? value.substr(1, value.size() - 2) : value;
  } while (tokens.next() == ",");
}

// After `{`: `name : Type }`. Moves past it, so that a run of unclosed ones is not searched again and again.
void read_parameter(Tokens& tokens, std::map<std::string, std::string>& types) {
  Tokens ahead = tokens;
  const std::string_view name = ahead.next();
  if (!is_word(name) || ahead.next() != ":") return;
  const char* start = ahead.peek().data();
  while (!is_any(ahead.peek(), {"}", "{", ""})) ahead.next();
  types[std::string(name)] = std::string(start, ahead.peek().data());
  tokens = ahead;
}

// "format" also names a function and may name a column. The clause is last, or followed by SETTINGS.
bool is_format_clause(std::string_view previous, Tokens after) {
  const std::string_view name = after.next();
  const bool operand = is_any(previous, {"SELECT", "DISTINCT", "BY", "FROM", "JOIN", "AS", "TABLE", ",", "."});
  return !operand && !bare_word(name).empty() && !is_any(name, {"ASC", "DESC", "FINAL"}) &&
         is_any(after.next(), {"", ";", "SETTINGS"});
}

// In an INSERT. Either word may also name its table.
bool starts_data(std::string_view previous, std::string_view token, const Tokens& after) {
  if (is_any(previous, {"INTO", "TABLE", "FUNCTION", "SELECT", ",", "."})) return false;
  return is_any(token, {"VALUES"}) || (is_any(token, {"FORMAT"}) && !bare_word(after.peek()).empty());
}

// What the server passes over between a format's name and the data.
std::size_t skip_line_end(std::string_view text, std::size_t at) {
  at = std::min(text.size(), text.find_first_not_of(" \t\f", at));
  for (const char end : {'\r', '\n'}) at += text.substr(at).starts_with(end) ? 1 : 0;
  return at;
}

std::string unquoted(std::string_view token) {
  if (token.size() < 2 || is_word(token)) return std::string(token);
  std::string text(token.size(), '\0');
  text.resize(unescape_backslashes(token.substr(1, token.size() - 2), text.data(), token.front()) - text.data());
  return text;
}

bool is_name(std::string_view token) { return is_word(token) || token.starts_with('`') || token.starts_with('"'); }

// After `(`: `a, b.c)`. Empty if the list holds anything else.
std::vector<std::string> read_column_names(Tokens tokens) {
  std::vector<std::string> names(1);
  while (is_name(tokens.peek())) {
    names.back() += unquoted(tokens.next());
    const std::string_view separator = tokens.next();
    if (separator == ")") return names;
    if (separator == ".") {
      names.back() += '.';
    } else if (separator == ",") {
      names.emplace_back();
    } else {
      break;
    }
  }
  return {};
}

std::optional<InsertTarget> read_target(std::string_view text) {
  Tokens tokens(text);
  if (!is_any(tokens.next(), {"INSERT"}) || !is_any(tokens.next(), {"INTO"})) return std::nullopt;
  if (is_any(tokens.peek(), {"TABLE"})) tokens.next();
  const auto end_of = [text](std::string_view token) -> std::size_t {
    return token.data() + token.size() - text.data();
  };
  InsertTarget target;
  do {
    const std::string_view name = tokens.next();
    if (!is_name(name)) return std::nullopt;
    target.table += (target.table.empty() ? "" : ".") + quote_text(unquoted(name), '`');
    target.list_offset = end_of(name);
  } while (tokens.peek() == "." && !tokens.next().empty());
  if (tokens.peek() == "(") {
    std::string_view token = tokens.next();
    target.columns = read_column_names(tokens);
    for (int depth = 1; depth > 0 && !token.empty();) {
      token = tokens.next();
      depth += token == "(" ? 1 : token == ")" ? -1 : 0;
    }
    target.list_size = end_of(token) - target.list_offset;
  }
  if (!is_any(tokens.peek(), {"FORMAT", "VALUES", "SETTINGS"})) return std::nullopt;
  return target;
}

// After `(`.
std::optional<std::string> read_only_argument(Tokens tokens) {
  const std::string_view argument = tokens.next();
  if (!argument.starts_with('\'') || tokens.next() != ")") return std::nullopt;
  return unquoted(argument);
}

}  // namespace

std::string Statement::with_data_format(std::string_view name) const {
  return sql.substr(0, data_clause_offset_).append("FORMAT ").append(name);
}

Statement::Statement(std::string_view text) : kind(kind_of(Tokens(text))) {
  Tokens tokens(text);
  if (is_any(tokens.peek(), {"SET"})) {
    tokens.next();
    read_settings(tokens, settings);
  }
  int depth = 0;
  bool selects = false;
  bool has_from = false;  // Before that, `input (` is a table and its columns.
  const char* kept_from = text.data();
  const char* end = text.data() + text.size();
  for (std::string_view previous, token; !(token = tokens.next()).empty(); previous = token) {
    depth += token == "(" ? 1 : token == ")" ? -1 : 0;
    if (token == "{") read_parameter(tokens, parameter_types);
    if (is_any(previous, {"WITH"}) && is_any(token, {"TOTALS"})) with_totals = true;
    if (is_any(previous, {"input"}) && token == "(" && has_from) {
      reads_input = true;
      input_structure = read_only_argument(tokens);
    }
    has_from |= is_any(token, {"FROM"});
    if (depth != 0) continue;
    if (token == ";" && tokens.peek().empty()) end = token.data();
    if (is_any(previous, {"INSERT"}) && is_any(token, {"INTO"}) && kind == Kind::select) kind = Kind::insert;
    into_outfile |= is_any(previous, {"INTO"}) && is_any(token, {"OUTFILE"}) && tokens.peek().starts_with('\'');
    from_infile |= is_any(previous, {"FROM"}) && is_any(token, {"INFILE"}) && tokens.peek().starts_with('\'');
    if (is_any(previous, {"PARALLEL"}) && is_any(token, {"WITH"}) && kind_of(tokens) == Kind::session) {
      kind = Kind::session;
    }
    if (is_any(token, {"SETTINGS"})) read_settings(tokens, settings);
    if (kind == Kind::insert) {
      selects |= is_any(token, {"SELECT"});
      if ((selects && !reads_input) || !starts_data(previous, token, tokens)) continue;
      const std::string_view name = is_any(token, {"FORMAT"}) ? tokens.next() : token;
      format = is_any(name, {"VALUES"}) ? "Values" : bare_word(name);
      const char* name_end = name.data() + name.size();
      data_offset = skip_line_end(text, name_end - text.data());
      const std::string_view data = text.substr(*data_offset);
      wants_rows = data.empty() || (format == "Values" && data.find_first_not_of(" \t\r\n;") == npos);
      end = wants_rows ? name_end : end;
      data_clause_offset_ = sql.size() + (token.data() - kept_from);
      if (!selects && !reads_input) target = read_target(text);
      break;
    }
    if (is_any(token, {"FORMAT"}) && is_format_clause(previous, tokens)) {
      const std::string_view name = tokens.next();
      format = bare_word(name);
      sql.append(kept_from, token.data());
      kept_from = name.data() + name.size();
    }
  }
  sql.append(kept_from, end);
}

}  // namespace colwire::client
