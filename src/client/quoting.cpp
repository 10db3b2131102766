#include "client/quoting.hpp"

#include "base/fail.hpp"
#include "types/lexer.hpp"
#include "types/type_name.hpp"

std::string colwire::sql::quote_table(std::string_view table) {
  const auto quote = [](std::string_view name) {
    if (name.empty()) fail(ErrorCode::invalid_argument, "expected the name of a table, found an empty one");
    return quote_text(name, '`');
  };
  if (table.find_first_of("`\"") == std::string_view::npos) {
    const std::size_t dot = table.find('.');
    return dot == std::string_view::npos ? quote(table)
                                         : quote(table.substr(0, dot)) + '.' + quote(table.substr(dot + 1));
  }
  try {
    Lexer lexer(table, {});
    std::string sql = quote(lexer.name());
    if (lexer.accept(".")) sql += '.' + quote(lexer.name());
    if (!lexer.at_end()) lexer.fail_expected("the end");
    return sql;
  } catch (const Error&) {
    fail(ErrorCode::invalid_argument, "expected table or database.table, found {}", excerpt(table));
  }
}

namespace colwire::client {

std::string column_list(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? " (" : ", ") + quote_text(name, '`');
  return list.empty() ? list : list + ')';
}

std::string set_role_statement(std::span<const std::string> roles) {
  std::string list;
  for (const std::string& role : roles) list += (list.empty() ? "" : ", ") + quote_text(role, '`');
  return "SET ROLE " + (list.empty() ? "NONE" : list);
}

}  // namespace colwire::client
