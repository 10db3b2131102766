#include "client/statement.hpp"

#include <algorithm>

#include "client/sql_tokens.hpp"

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

}  // namespace

Statement::Statement(std::string_view text) : kind(kind_of(Tokens(text))) {
  Tokens tokens(text);
  if (is_any(tokens.peek(), {"SET"})) {
    tokens.next();
    read_settings(tokens, settings);
  }
  int depth = 0;
  bool selects = false;
  const char* kept_from = text.data();
  const char* end = text.data() + text.size();
  for (std::string_view previous, token; !(token = tokens.next()).empty(); previous = token) {
    depth += token == "(" ? 1 : token == ")" ? -1 : 0;
    if (token == "{") read_parameter(tokens, parameter_types);
    if (is_any(previous, {"WITH"}) && is_any(token, {"TOTALS"})) with_totals = true;
    if (is_any(previous, {"input"}) && token == "(") reads_input = true;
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
