#include "client/statement.hpp"

#include <algorithm>
#include <utility>

namespace colwire::client {
namespace {

using Leaves = Statement::Leaves;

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

bool starts_view(Tokens tokens) {
  if (!is_any(tokens.next(), {"CREATE", "ATTACH"})) return false;
  while (is_any(tokens.peek(), {"OR", "REPLACE", "TEMPORARY"})) tokens.next();
  return is_any(tokens.next(), {"VIEW", "DEFINER", "SQL"});  // The last two can come before VIEW.
}

bool is_at_end(Tokens tokens) {
  while (tokens.accept(";")) {
  }
  return tokens.rest().empty();
}

Leaves left_by(Tokens tokens) {
  bool impersonates = false;
  while (tokens.accept("EXECUTE")) {  // AS user[@host], for the statement that follows or else from now on.
    tokens.accept("AS");
    tokens.next_group();
    if (tokens.accept("@")) tokens.next();
    if (is_at_end(tokens)) return Leaves::server_state;
    impersonates = true;
  }
  if (kind_of(tokens) != Statement::Kind::session) return Leaves::nothing;
  const std::string_view first = tokens.next();
  if (is_any(first, {"DROP", "TRUNCATE", "ALTER"})) return Leaves::nothing;  // The temporary table is there already.
  if (is_any(first, {"SET"}) && tokens.accept("DEFAULT")) return Leaves::nothing;  // SET DEFAULT ROLE alters a user.
  if (impersonates) return Leaves::server_state;
  if (is_any(first, {"USE"})) return Leaves::database;
  if (is_any(first, {"SET"}) && !is_any(tokens.peek(), {"ROLE", "TRANSACTION"})) return Leaves::settings;
  return Leaves::server_state;
}

// After USE.
std::vector<Assignment> read_use(Tokens& tokens) {
  std::string_view name = tokens.next_group();
  if (is_any(name, {"DATABASE"}) && !is_at_end(tokens)) name = tokens.next_group();
  const std::optional<std::string> text = name_in(name);
  if (!text && !read_placeholder(name)) return {};
  return {{"database", std::string(name), text.value_or("")}};
}

// After SET.
std::vector<Assignment> read_set(Tokens& tokens) {
  if (Tokens ahead = tokens; ahead.accept("TIME") && ahead.accept("ZONE")) {
    ahead.accept("=");
    const std::string assignment = "session_timezone = " + std::string(next_literal(ahead));
    tokens = ahead;
    Tokens reworded(assignment);
    return read_assignments(reworded, /*in_set=*/true);
  }
  return read_assignments(tokens, /*in_set=*/true);
}

// All of the text, or else none.
std::vector<Assignment> read_set_or_use(std::string_view text) {
  Tokens tokens(text);
  std::vector<Assignment> assignments = is_any(tokens.next(), {"USE"}) ? read_use(tokens) : read_set(tokens);
  return is_at_end(tokens) ? assignments : std::vector<Assignment>();
}

std::vector<Placeholder> find_placeholders(std::string_view sql) {
  std::vector<Placeholder> found;
  if (sql.find('{') == std::string_view::npos) return found;
  for (Tokens tokens(sql); !tokens.rest().empty(); tokens.next()) {
    if (std::optional<Placeholder> placeholder = read_placeholder(tokens.rest())) {
      placeholder->offset = sql.size() - tokens.rest().size();
      found.push_back(std::move(*placeholder));
    }
  }
  return found;
}

// "format" also names a function and may name a column. The clause is last, or followed by SETTINGS.
bool is_format_clause(std::string_view previous, Tokens after) {
  const std::string_view name = after.next();
  const bool operand = is_any(previous, {"SELECT", "DISTINCT", "BY", "FROM", "JOIN", "AS", "TABLE", ",", "."});
  return !operand && name_in(name) && !is_any(name, {"ASC", "DESC", "FINAL"}) &&
         is_any(after.next(), {"", ";", "SETTINGS"});
}

// In an INSERT. Either word may also name its table.
bool starts_data(std::string_view previous, std::string_view token, const Tokens& after) {
  if (is_any(previous, {"INTO", "TABLE", "FUNCTION", "SELECT", ",", "."})) return false;
  return is_any(token, {"VALUES"}) || (is_any(token, {"FORMAT"}) && name_in(after.peek()));
}

// After an opening parenthesis in an INSERT, which may also start its columns.
bool starts_subquery(Tokens tokens) {
  while (tokens.accept("(")) {
  }
  return is_any(tokens.next(), {"SELECT", "WITH", "FROM"}) && !is_any(tokens.peek(), {",", ")", "."});
}

// What the server passes over between a format's name and the data.
std::size_t skip_line_end(std::string_view text, std::size_t at) {
  at = std::min(text.size(), text.find_first_not_of(" \t\f", at));
  for (const char end : {'\r', '\n'}) at += text.substr(at).starts_with(end) ? 1 : 0;
  return at;
}

// After `(`.
std::optional<std::string> read_only_argument(Tokens tokens) {
  std::optional<std::string> argument = string_in(tokens.next());
  return tokens.accept(")") ? argument : std::nullopt;
}

}  // namespace

std::optional<Placeholder> read_placeholder(std::string_view text) {
  if (!text.starts_with('{')) return std::nullopt;
  Tokens tokens(text.substr(1));
  const std::string_view name = tokens.next();
  if (!is_word(name) || !tokens.accept(":") || !is_word(tokens.peek())) return std::nullopt;
  const std::string_view first = tokens.next();
  std::string_view last = first;
  // It stops at the next opening brace, so that a run of unclosed ones is not searched again and again.
  while (!is_any(tokens.peek(), {"}", "{", ""})) last = tokens.next();
  if (tokens.peek() != "}") return std::nullopt;
  return Placeholder{std::string(name), std::string(through(first, last)), 0, text.size() - tokens.rest().size() + 1};
}

Statement::Statement(std::string_view text)
    : sql::StatementInfo{kind_of(Tokens(text)), left_by(Tokens(text))}, defines_view(starts_view(Tokens(text))) {
  read_clauses(text);
  if (leaves == Leaves::database || leaves == Leaves::settings) assignments = read_set_or_use(text);
  if (leaves != Leaves::database) {
    for (const Assignment& assignment : assignments) settings[assignment.name] = assignment.text;
  }
  // Values is the one format whose rows can hold expressions.
  const bool has_plain_data = data_offset && !is_any(format, {"Values"});
  placeholders = find_placeholders(std::string_view(sql).substr(0, has_plain_data ? *data_offset : sql.size()));
}

std::string Statement::with_data_format(std::string_view name) const {
  return sql.substr(0, sql.size() - data_clause_size_).append("FORMAT ").append(name);
}

void Statement::read_clauses(std::string_view text) {
  Tokens tokens(text);
  int depth = 0;
  bool selects = false;
  bool into_function = false;
  bool has_from = false;  // Before that, `input (` is a table and its columns.
  const char* kept_from = text.data();
  const char* end = text.data() + text.size();
  for (std::string_view previous, token; !(token = tokens.next()).empty(); previous = token) {
    depth += depth_change(token);
    if (is_any(previous, {"WITH"}) && is_any(token, {"TOTALS"})) with_totals = true;
    if (is_any(previous, {"input"}) && token == "(" && has_from) {
      reads_input = true;
      input_structure = read_only_argument(tokens);
    }
    has_from |= is_any(token, {"FROM"});
    // The first parenthesis after FUNCTION holds its arguments.
    if (kind == Kind::insert && token == "(" && depth == 1 && !std::exchange(into_function, false)) {
      selects |= starts_subquery(tokens);
    }
    if (depth != 0) continue;
    into_function |= is_any(previous, {"INTO", "TABLE"}) && is_any(token, {"FUNCTION"});
    if (token == ";" && tokens.peek().empty()) end = token.data();
    if (is_any(previous, {"INSERT"}) && is_any(token, {"INTO"}) && kind == Kind::select) kind = Kind::insert;
    into_outfile |= is_any(previous, {"INTO"}) && is_any(token, {"OUTFILE"}) && tokens.peek().starts_with('\'');
    from_infile |= is_any(previous, {"FROM"}) && is_any(token, {"INFILE"}) && tokens.peek().starts_with('\'');
    if (is_any(previous, {"PARALLEL"}) && is_any(token, {"WITH"})) {
      if (kind_of(tokens) == Kind::session) kind = Kind::session;
      if (leaves != Leaves::nothing || left_by(tokens) != Leaves::nothing) leaves = Leaves::server_state;
    }
    if (is_any(token, {"SETTINGS"})) {
      Tokens ahead = tokens;
      std::ranges::move(read_assignments(ahead, /*in_set=*/false), std::back_inserter(assignments));
    }
    if (kind == Kind::insert) {
      selects |= is_any(token, {"SELECT"});
      if ((selects && !reads_input) || !starts_data(previous, token, tokens)) continue;
      const std::string_view name = is_any(token, {"FORMAT"}) ? tokens.next() : token;
      format = is_any(name, {"VALUES"}) ? "Values" : *name_in(name);
      const char* name_end = name.data() + name.size();
      data_offset = skip_line_end(text, name_end - text.data());
      const std::string_view data = text.substr(*data_offset);
      wants_rows = data.empty() || (format == "Values" && data.find_first_not_of(" \t\r\n;") == std::string_view::npos);
      end = wants_rows ? name_end : end;
      data_clause_size_ = through(token, name).size();
      if (!selects && !reads_input) target = read_insert_target(text);
      break;
    }
    if (is_any(token, {"FORMAT"}) && is_format_clause(previous, tokens)) {
      const std::string_view name = tokens.next();
      format = *name_in(name);
      sql.append(kept_from, token.data());
      kept_from = name.data() + name.size();
    }
  }
  sql.append(kept_from, end);
}

}  // namespace colwire::client
