#include "formats/input/column_names.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "types/make_type.hpp"

namespace colwire::formats {
namespace {

std::string loosened(std::string_view name) {
  std::string key;
  for (const char c : name) {
    if (!is_space(c) && c != '_' && c != '-') key += to_lower(c);
  }
  return key;
}

void add_field_names(const std::string& name, const Type& type, std::vector<std::string>& names) {
  const Type& tuple = types::unwrapped(type);
  if (tuple.kind() != TypeKind::tuple || tuple.children().empty()) return names.push_back(name);
  for (std::size_t i = 0; i < tuple.children().size(); ++i) {
    const std::string element = tuple.child_names().empty() ? std::to_string(i + 1) : tuple.child_names()[i];
    add_field_names(fmt::format("{}.{}", name, element), tuple.child(i), names);
  }
}

}  // namespace

ColumnNames::ColumnNames(const Schema& structure) : structure_(structure) {
  for (std::size_t i = 0; i < structure_.size(); ++i) {
    exact_.emplace(structure_[i].name, i);
    if (const auto [entry, added] = loose_.emplace(loosened(structure_[i].name), i); !added) entry->second = no_column;
    const std::string_view name = structure_[i].name;
    for (std::size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
      groups_.insert(loosened(name.substr(0, dot)));
    }
  }
  loose_.erase("");
}

std::size_t ColumnNames::find(std::string_view name) const {
  if (const auto exact = exact_.find(name); exact != exact_.end()) return exact->second;
  const auto loose = loose_.find(loosened(name));
  return loose != loose_.end() ? loose->second : no_column;
}

bool ColumnNames::is_group(std::string_view name) const {
  return !groups_.empty() && groups_.contains(loosened(name)) && find(name) == no_column;
}

std::vector<std::size_t> ColumnNames::match(std::span<const std::string> names, bool skip_unknown) const {
  std::vector<std::size_t> columns;
  std::vector<bool> taken(structure_.size());
  for (const std::string& name : names) {
    std::size_t& column = columns.emplace_back(find(name));
    if (column == no_column && skip_unknown) continue;
    if (column == no_column) fail_unknown(name);
    const std::string& own_name = structure_[column].name;
    while (column < taken.size() && (taken[column] || structure_[column].name != own_name)) ++column;
    if (column == taken.size()) fail(ErrorCode::corrupt, "the header has the column {} twice", excerpt(own_name));
    taken[column] = true;
  }
  if (!names.empty() && std::ranges::count(taken, true) == 0) {
    fail(ErrorCode::type_mismatch, "expected one of the columns {}, but the input has none of them", listed());
  }
  return columns;
}

std::vector<std::string> ColumnNames::join_tuples(std::vector<std::string> names) const {
  std::unordered_map<std::string, std::vector<std::size_t>> places;
  for (std::size_t place = 0; place < names.size(); ++place) places[names[place]].push_back(place);
  std::vector<bool> joined(names.size());
  for (const Field& field : structure_) {
    std::vector<std::string> parts;
    add_field_names(field.name, field.type, parts);
    if (parts[0] == field.name) continue;
    for (const std::size_t first : places[parts[0]]) {
      const auto listed = std::span(names).subspan(first, std::min(parts.size(), names.size() - first));
      const auto marks = joined.begin() + static_cast<std::ptrdiff_t>(first);
      if (!std::ranges::equal(listed, parts) || std::count(marks, marks + std::ssize(parts), true) != 0) continue;
      listed[0] = field.name;
      std::fill_n(marks + 1, parts.size() - 1, true);
      break;
    }
  }
  std::vector<std::string> kept;
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (!joined[place]) kept.push_back(std::move(names[place]));
  }
  return kept;
}

Schema ColumnNames::without_unnamed(const InputOptions& options, std::span<const std::string> names) const {
  if (options.optional_columns.empty()) return structure_;
  std::vector<bool> named(structure_.size());
  for (const std::size_t column : match(names, options.skip_unknown_columns)) {
    if (column != no_column) named[column] = true;
  }
  const std::unordered_set<std::string_view> asked_for(options.columns.begin(), options.columns.end());
  std::vector<Field> kept;
  for (std::size_t column = 0; column < structure_.size(); ++column) {
    const Field& field = structure_[column];
    const bool wanted = named[column] || asked_for.contains(field.name);
    if (wanted || !options.optional_columns.contains(field.name)) kept.push_back(field);
  }
  return kept.empty() ? structure_ : Schema(std::move(kept));
}

std::string ColumnNames::listed() const {
  std::string known;
  for (const Field& field : structure_) known += (known.empty() ? "" : ", ") + field.name;
  return excerpt(known);
}

void ColumnNames::fail_unknown(std::string_view name) const {
  const std::string reason = fmt::format("expected one of the columns {}, found {}", listed(), excerpt(name));
  // Passing over it would drop values that are meant for the table.
  if (is_group(name)) fail(ErrorCode::type_mismatch, "{}; give each part of it under its dotted name", reason);
  throw Error(ErrorCode::type_mismatch, reason)
      .with({"to pass over it", "skip_unknown_columns"})
      .with({"if it is one of them", "rename"});
}

Schema positional_columns(const InputOptions& options) {
  if (!options.structure) return {};
  std::vector<Field> fields;
  for (const Field& field : *options.structure) {
    const auto sql = options.optional_columns.find(field.name);
    if (sql == options.optional_columns.end() || sql->second != "EPHEMERAL") fields.push_back(field);
  }
  return fields.empty() ? *options.structure : Schema(std::move(fields));
}

std::vector<std::size_t> in_order(std::size_t count) {
  std::vector<std::size_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

}  // namespace colwire::formats
