#include "client/insert_target.hpp"

#include "client/assignments.hpp"
#include "types/type_name.hpp"

namespace colwire::client {
namespace {

// Of `(a, b.c)`. Empty if the list holds anything else.
std::vector<std::string> read_column_names(std::string_view list) {
  Tokens tokens(list);
  tokens.next();
  std::vector<std::string> names;
  do {
    std::optional<std::string> name = next_dotted_name(tokens);
    if (!name) return {};
    names.push_back(std::move(*name));
  } while (tokens.accept(",") && tokens.peek() != ")");
  return tokens.accept(")") ? names : std::vector<std::string>();
}

}  // namespace

std::optional<InsertTarget> read_insert_target(std::string_view text) {
  Tokens tokens(text);
  if (!tokens.accept("INSERT") || !tokens.accept("INTO")) return std::nullopt;
  tokens.accept("TABLE");
  const auto end_of = [text](std::string_view part) -> std::size_t { return part.data() + part.size() - text.data(); };
  InsertTarget target;
  do {
    const std::string_view token = tokens.next();
    const std::optional<std::string> name = name_in(token);
    if (!name) return std::nullopt;
    target.table += (target.table.empty() ? "" : ".") + quote_text(*name, '`');
    target.list_offset = end_of(token);
  } while (tokens.accept("."));
  if (tokens.peek() == "(") {
    const std::string_view list = tokens.next_group();
    target.columns = read_column_names(list);
    target.list_size = end_of(list) - target.list_offset;
  }
  if (!is_any(tokens.peek(), {"FORMAT", "VALUES", "SETTINGS"})) return std::nullopt;
  return target;
}

}  // namespace colwire::client
