#include "insert/statements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "cast/misfit.hpp"
#include "client/description.hpp"
#include "client/quoting.hpp"
#include "types/make_type.hpp"
#include "types/sql_tokens.hpp"
#include "types/type_name.hpp"

namespace colwire::inserting {
namespace {

std::string quoted_name(std::string_view name) { return quote_text(name, '`'); }

/// A table's times with no zone are in the server's, and those of a structure would be in the session's.
Type in_zone(const Type& type, const std::string& zone) {
  if (type.kind() == TypeKind::datetime && type.timezone().empty()) return types::datetime(zone);
  if (type.kind() == TypeKind::datetime64 && type.timezone().empty()) return types::datetime64(type.scale(), zone);
  const Layout layout = type.layout();
  if (layout == Layout::variant || layout == Layout::object || layout == Layout::string) return type;
  std::vector<Type> children;
  for (const Type& child : type.children()) children.push_back(in_zone(child, zone));
  return std::ranges::equal(children, type.children()) ? type : types::with_children(type, std::move(children));
}

/// The `n` of `n.x`.
std::string_view nested_name(std::string_view column) { return column.substr(0, column.find('.')); }

/// Native has no way to say "the DEFAULT, in this row". So the statement selects from its own data, and every column
/// that an expression mentions is an alias there, with the value and the type that the table would give it.
class Selection {
 public:
  Selection(const TableInfo& info, std::span<const Sent> columns, std::string server_zone)
      : info_(info), sent_(columns), server_zone_(std::move(server_zone)) {
    for (const Schema* schema : {&info.schema, &info.ephemeral}) {
      for (const Field& field : *schema) types_.emplace(field.name, &field.type);
    }
    for (const auto& [name, expression] : info.computed) types_.emplace(name, nullptr);
    for (const Sent& column : columns) defined_.insert(column.field.name);
    for (const Sent& column : columns) select(column);
  }

  std::string statement(std::string_view table, std::string_view settings) const {
    const std::string with = aliases_.empty() ? "" : fmt::format("WITH {} ", fmt::join(aliases_, ", "));
    return fmt::format("INSERT INTO {}{} {} {}SELECT {} FROM input({}) FORMAT Native", table,
                       client::column_list(names_), settings, with, fmt::join(selected_, ", "),
                       quote_text(fmt::format("{}", fmt::join(structure_, ", "))));
  }

 private:
  void select(const Sent& column) {
    const auto& [name, type] = column.field;
    std::string value = add_input(in_zone(type, server_zone_).name());
    if (column.marked) {
      const std::string mark = add_input("UInt8");
      // The result has the zone of the first branch.
      value = fmt::format("if({} = 0, {}, {})", mark, value, default_of(name, &type));
    }
    write(name, value);
  }

  std::string add_input(std::string_view type) {
    std::string name = fmt::format("colwire_input_{}", structure_.size());
    structure_.push_back(fmt::format("{} {}", name, type));
    return name;
  }

  void write(const std::string& column, std::string_view value) {
    names_.push_back(column);
    selected_.push_back(fmt::format("{} AS {}", value, quoted_name(column)));
  }

  /// What a column is where nobody gives it a value. `type` is null for a MATERIALIZED or ALIAS column, whose
  /// expression has its cast already.
  std::string default_of(const std::string& column, const Type* type) {
    const std::string* const expression = expression_of(info_, column);
    if (type == nullptr) return with_aliases(*expression);
    if (expression != nullptr) return client::cast_sql(with_aliases(*expression), type->name());
    const auto zero_of = [&](const Type& of) {
      return fmt::format("defaultValueOfTypeName({})", quote_text(in_zone(of, server_zone_).name()));
    };
    // An array of a Nested is as long as those that are given.
    const auto sibling = std::ranges::find_if(sent_, [&](const Sent& sent) {
      return sent.field.type.kind() == TypeKind::array && nested_name(sent.field.name) == nested_name(column);
    });
    if (type->kind() != TypeKind::array || sibling == sent_.end()) return zero_of(*type);
    return fmt::format("arrayMap(colwire_item -> {}, {})", zero_of(type->child(0)), quoted_name(sibling->field.name));
  }

  /// Defines the columns that `expression` mentions. Returns it with `n.x` in quotes, as the name of an alias must be.
  std::string with_aliases(std::string_view expression) {
    std::string sql;
    const char* copied = expression.data();
    for (Tokens tokens(expression); !tokens.peek().empty();) {
      const auto [column, text] = take_name(tokens);
      if (column.empty()) continue;
      define(column);
      if (text.size() == Tokens(text).peek().size()) continue;  // One word may also be a function or a keyword.
      sql.append(copied, text.data()).append(quoted_name(column));
      copied = text.data() + text.size();
    }
    return sql.append(copied, expression.data() + expression.size());
  }

  /// Takes a token, or a path such as `n.x.size0`. Returns the longest start of it that names a column, and its text.
  std::pair<std::string, std::string_view> take_name(Tokens& tokens) const {
    const std::string_view first = tokens.peek();
    std::pair<std::string, std::string_view> found;
    std::string path;
    do {
      const std::string_view token = tokens.next();
      const std::optional<std::string> part = name_in(token);
      if (!part) break;
      path += *part;
      if (types_.contains(path)) found = {path, through(first, token)};
      path += '.';
    } while (tokens.accept("."));
    return found;
  }

  void define(const std::string& column) {
    if (!defined_.insert(column).second) return;
    const Type* const type = types_.at(column);
    const std::string value = default_of(column, type);
    // The table must get the very value that was used, which may be a random one.
    if (type != nullptr && has_expression(info_, column)) return write(column, value);
    aliases_.push_back(fmt::format("{} AS {}", value, quoted_name(column)));
  }

  const TableInfo& info_;
  std::span<const Sent> sent_;
  std::string server_zone_;
  std::map<std::string, const Type*> types_;  // Of all columns.
  std::set<std::string> defined_;
  std::vector<std::string> names_;
  std::vector<std::string> selected_;
  std::vector<std::string> aliases_;
  std::vector<std::string> structure_;
};

/// No table has a column of `Nothing`, which is what NULLs and empty arrays alone are inferred as.
Type storable(const Type& type) {
  if (type.kind() == TypeKind::nothing) return types::plain(TypeKind::string);
  std::vector<Type> children;
  std::ranges::transform(type.children(), std::back_inserter(children), storable);
  return std::ranges::equal(children, type.children()) ? type : types::with_children(type, std::move(children));
}

}  // namespace

const std::string* expression_of(const TableInfo& info, const std::string& column) {
  for (const auto* expressions : {&info.with_default, &info.computed}) {
    const auto found = expressions->find(column);
    if (found != expressions->end() && !found->second.empty()) return &found->second;
  }
  return nullptr;
}

std::string insert_statement(std::string_view table, const TableInfo& info, std::span<const Sent> columns,
                             std::string_view settings, const std::string& server_zone) {
  if (std::ranges::any_of(columns, &Sent::marked)) {
    return Selection(info, columns, server_zone).statement(table, settings);
  }
  std::vector<std::string> names;
  for (const Sent& column : columns) names.push_back(column.field.name);
  return fmt::format("INSERT INTO {}{}{}{} FORMAT Native", table, client::column_list(names),
                     settings.empty() ? "" : " ", settings);
}

std::string create_statement(std::string_view table, Feed& feed, bool deduplicates, std::string_view kind) {
  std::vector<std::string> columns;
  for (const std::string& name : feed.names()) {
    const Type type = casting::in_field(name, 0, [&] { return feed.own_type(columns.size()); });
    columns.push_back(fmt::format("{} {}", quoted_name(name), storable(type).name()));
  }
  return fmt::format("CREATE {} {} ({}) ENGINE = MergeTree ORDER BY tuple(){}", kind, table, fmt::join(columns, ", "),
                     deduplicates ? " SETTINGS non_replicated_deduplication_window = 1000" : "");
}

}  // namespace colwire::inserting
