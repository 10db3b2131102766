#include "adbc/placeholders.hpp"

#include <algorithm>
#include <set>

#include "adbc/status.hpp"
#include "types/sql_tokens.hpp"

namespace colwire::adbc {
namespace {

bool may_end_an_operand(std::string_view token) {
  if (token.empty()) return false;
  if (!is_word(token)) return depth_change(token) < 0 || name_in(token) || string_in(token);
  return !is_any(token, {"SELECT", "DISTINCT", "WITH", "WHERE", "PREWHERE", "HAVING", "QUALIFY", "ON",  "BY",
                         "AND",    "OR",       "NOT",  "IN",    "LIKE",     "ILIKE",  "REGEXP",  "DIV", "MOD",
                         "CASE",   "WHEN",     "THEN", "ELSE",  "BETWEEN",  "FROM",   "INTERVAL"});
}

/// Where each `?` stands that is no operator. That of `a ? b : c` follows an operand, and has a colon in its brackets.
std::set<std::size_t> marks_in(std::string_view sql) {
  std::set<std::size_t> marks;
  std::vector<std::vector<std::size_t>> doubtful(1);  // For each depth, those that follow an operand.
  bool follows_operand = false;
  std::string_view previous;
  for (Tokens tokens(sql); !tokens.rest().empty();) {
    const std::size_t offset = sql.size() - tokens.rest().size();
    const std::optional<client::Placeholder> own = client::read_placeholder(tokens.rest());
    const std::string_view token = own                               ? tokens.take(own->size)
                                   : tokens.rest().starts_with("::") ? tokens.take(2)
                                                                     : tokens.next();
    if (depth_change(token) > 0) doubtful.emplace_back();
    if (depth_change(token) < 0 && doubtful.size() > 1) doubtful.pop_back();
    if (token == "?") {
      marks.insert(offset);
      if (follows_operand) doubtful.back().push_back(offset);
    } else if (token == ":" && previous != "." && !doubtful.back().empty()) {  // `json.a.:Int64` is a subcolumn.
      marks.erase(doubtful.back().back());
      doubtful.back().pop_back();
    }
    follows_operand = token == "?" ? !follows_operand : own || may_end_an_operand(token);
    previous = token;
  }
  return marks;
}

}  // namespace

Placeholders::Placeholders(std::string_view text) : statement_(text) {
  const bool has_plain_data = statement_.data_offset && !is_any(statement_.format, {"Values"});
  const std::string_view sql = statement_.sql;
  for (const std::size_t offset : marks_in(has_plain_data ? sql.substr(0, *statement_.data_offset) : sql)) {
    parameters_.push_back({"", "", offset, 1});
  }
  if (!parameters_.empty() && !statement_.placeholders.empty()) {
    refuse(ADBC_STATUS_INVALID_ARGUMENT, "expected either ? or {{name:Type}} in one statement, found both");
  }
  std::set<std::string_view> names;
  for (const client::Placeholder& placeholder : statement_.placeholders) {
    if (names.insert(placeholder.name).second) parameters_.push_back(placeholder);
  }
}

std::string Placeholders::name_of(std::size_t index) const {
  return are_marks() ? fmt::format("p{}", index + 1) : parameters_[index].name;
}

std::string Placeholders::sql(std::span<const Type> types) const {
  if (!are_marks()) return statement_.sql;
  std::string sql;
  std::size_t copied = 0;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    sql.append(statement_.sql, copied, parameters_[i].offset - copied);
    sql += fmt::format("{{{}:{}}}", name_of(i), types[i].name());
    copied = parameters_[i].offset + 1;
  }
  return sql.append(statement_.sql, copied);
}

std::map<std::size_t, std::size_t> Placeholders::whole_values() const {
  std::map<std::size_t, std::size_t> columns;
  if (!are_marks() || !statement_.target || !is_any(statement_.format, {"Values"})) return columns;
  const std::string_view sql = statement_.sql;
  int depth = 0;
  std::size_t column = 0;
  std::string_view previous;
  for (Tokens tokens(sql.substr(*statement_.data_offset)); !tokens.rest().empty();) {
    const std::size_t offset = sql.size() - tokens.rest().size();
    const std::string_view token = tokens.next();
    depth += depth_change(token);
    if (depth == 0) column = 0;
    if (depth == 1 && token == ",") ++column;
    if (depth == 1 && token == "?" && is_any(previous, {"(", ","}) && is_any(tokens.peek(), {",", ")"})) {
      const auto mark = std::ranges::lower_bound(parameters_, offset, {}, &client::Placeholder::offset);
      columns[mark - parameters_.begin()] = column;
    }
    previous = token;
  }
  return columns;
}

bool Placeholders::is_insert_of_rows() const {
  if (whole_values().size() != parameters_.size() || parameters_.empty()) return false;
  Tokens row(std::string_view(statement_.sql).substr(*statement_.data_offset));
  if (!row.accept("(")) return false;
  do {
    if (!row.accept("?")) return false;
  } while (row.accept(","));
  if (!row.accept(")")) return false;
  row.accept(";");
  return row.rest().empty();
}

}  // namespace colwire::adbc
