#include "insert/statements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "client/quoting.hpp"
#include "types/make_type.hpp"
#include "types/type_name.hpp"

namespace colwire::inserting {
namespace {

std::string quoted_name(std::string_view name) { return quote_text(name, '`'); }

/// What a column is where nobody gives it a value. The type of a MATERIALIZED or ALIAS column is not known here.
std::string default_of(const TableInfo& info, const std::string& column, const Type* type) {
  const std::string* const expression = expression_of(info, column);
  if (type == nullptr) return fmt::format("({})", *expression);
  const std::string type_text = quote_text(type->name());
  if (expression == nullptr) return fmt::format("defaultValueOfTypeName({})", type_text);
  return fmt::format("CAST(({}), {})", *expression, type_text);
}

/// A server refuses most LowCardinality types in a structure, even those that its table has.
std::string structure_name(const Type& type) {
  return (type.layout() == Layout::dictionary ? type.child(0) : type).name();
}

/// Native has no way to say "the DEFAULT, in this row". So the statement selects from its own data, and every column
/// that an expression may mention is an alias there.
class Selection {
 public:
  Selection(const TableInfo& info, std::span<const Sent> columns) : info_(info) {
    for (const Schema* schema : {&info.schema, &info.ephemeral}) {
      for (const Field& field : *schema) undefined_.emplace(field.name, &field.type);
    }
    for (const auto& [name, expression] : info.computed) undefined_.emplace(name, nullptr);
    for (const Sent& column : columns) undefined_.erase(column.field.name);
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
    std::string value = add_input(structure_name(type));
    if (column.marked) {
      value = fmt::format("if({}, {}, {})", add_input("UInt8"), default_of(info_, name, &type), value);
    }
    names_.push_back(name);
    selected_.push_back(fmt::format("{} AS {}", value, quoted_name(name)));
    if (column.marked) define_mentioned(name);
  }

  std::string add_input(std::string_view type) {
    std::string name = fmt::format("colwire_input_{}", structure_.size());
    structure_.push_back(fmt::format("{} {}", name, type));
    return name;
  }

  /// By the bare text, which may find too many. Those only get the value that they would have anyway.
  void define_mentioned(const std::string& column) {
    const std::string* const expression = expression_of(info_, column);
    const auto is_mentioned = [expression](const auto& other) {
      return expression->find(other.first) != std::string::npos ||
             expression->find(quoted_name(other.first)) != std::string::npos;
    };
    while (expression != nullptr) {
      const auto found = std::ranges::find_if(undefined_, is_mentioned);
      if (found == undefined_.end()) return;
      const auto [name, type] = *found;
      undefined_.erase(found);
      const std::string alias = fmt::format("{} AS {}", default_of(info_, name, type), quoted_name(name));
      // The table must get the very value that was used, which may be a random one.
      const bool is_written = type != nullptr && has_expression(info_, name);
      (is_written ? selected_ : aliases_).push_back(alias);
      if (is_written) names_.push_back(name);
      define_mentioned(name);
    }
  }

  const TableInfo& info_;
  std::map<std::string, const Type*> undefined_;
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
                             std::string_view settings) {
  if (std::ranges::any_of(columns, &Sent::marked)) return Selection(info, columns).statement(table, settings);
  std::vector<std::string> names;
  for (const Sent& column : columns) names.push_back(column.field.name);
  return fmt::format("INSERT INTO {}{}{}{} FORMAT Native", table, client::column_list(names),
                     settings.empty() ? "" : " ", settings);
}

std::string create_statement(std::string_view table, const Schema& schema) {
  std::vector<std::string> columns;
  for (const Field& field : schema) {
    columns.push_back(fmt::format("{} {}", quoted_name(field.name), storable(field.type).name()));
  }
  return fmt::format("CREATE TABLE {} ({}) ENGINE = MergeTree ORDER BY tuple()", table, fmt::join(columns, ", "));
}

}  // namespace colwire::inserting
