#include "client/quoting.hpp"

#include "base/fail.hpp"
#include "types/kind_table.hpp"
#include "types/lexer.hpp"
#include "types/make_type.hpp"
#include "types/type_name.hpp"

namespace colwire::client {

std::string quote_table(std::string_view table) {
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

std::string column_list(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? " (" : ", ") + quote_text(name, '`');
  return list.empty() ? list : list + ')';
}

std::string escape_parameter(std::string_view value, std::string_view type) {
  TypeKind kind{};
  try {
    kind = types::unwrapped(Type::parse(type)).kind();
  } catch (const Error&) {
    return std::string(value);  // An Identifier, which is taken as it is, or a type for the server to refuse.
  }
  const bool is_text =
      kind == TypeKind::string || kind == TypeKind::fixed_string || kind == TypeKind::json || is_enum(kind);
  if (!is_text) return std::string(value);
  const std::string quoted = quote_text(value);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace colwire::client
