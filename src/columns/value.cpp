#include <colwire/value.hpp>

#include <algorithm>
#include <functional>

#include "base/fail.hpp"
#include "columns/append_value.hpp"
#include "columns/cell.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire {
namespace {

/// The narrowest of T, Nullable(T) and Dynamic that holds all the values that `part` picks from `all`.
template <typename Range, typename Part>
Type common_type(const Range& all, Part part) {
  Type common;
  bool nulls = false;
  for (const auto& entry : all) {
    const Value& value = std::invoke(part, entry);
    if (value.is_null()) {
      nulls = true;
    } else if (common.kind() == TypeKind::nothing) {
      common = value.type();
    } else if (common != value.type()) {
      return types::dynamic();
    }
  }
  if (!nulls) return common;
  return types::fits_in_nullable(common) ? types::nullable(common) : types::dynamic();
}

}  // namespace

std::string_view detail::text_at(const char* text) {
  if (text == nullptr) fail(ErrorCode::invalid_argument, "expected a string, found a null pointer");
  return text;
}

Value::Value(TypeKind kind, std::string_view bytes) : type_(types::plain(kind)), bytes_(bytes) {}

Value::Value(Type type, std::vector<Value> items, std::vector<std::string> paths)
    : type_(std::move(type)), items_(std::move(items)), paths_(std::move(paths)) {}

Value Value::array(std::vector<Value> items) {
  Type type = types::array(common_type(items, std::identity()));
  return {std::move(type), std::move(items)};
}

Value Value::tuple(std::vector<Value> elements) {
  std::vector<Type> element_types;
  element_types.reserve(elements.size());
  for (const Value& element : elements) element_types.push_back(common_type(std::span(&element, 1), std::identity()));
  return {types::tuple(std::move(element_types)), std::move(elements)};
}

Value Value::map(std::vector<std::pair<Value, Value>> entries) {
  using Entry = std::pair<Value, Value>;
  const Type type = types::map(common_type(entries, &Entry::first), common_type(entries, &Entry::second));
  std::vector<Value> items;
  items.reserve(entries.size());
  for (Entry& entry : entries) items.push_back({type.child(0), {std::move(entry.first), std::move(entry.second)}});
  return {type, std::move(items)};
}

Value Value::object(std::vector<std::pair<std::string, Value>> members) {
  static const Type json = types::json();
  Value object(json, {});
  for (auto& member : members) {
    object.paths_.push_back(std::move(member.first));
    object.items_.push_back(std::move(member.second));
  }
  return object;
}

std::string_view Value::string() const {
  const Type& type = types::unwrapped(type_);
  if (type.layout() == Layout::string || type.kind() == TypeKind::fixed_string) return bytes_;
  if (!is_enum(type.kind())) detail::fail_mismatch(type, "a string");
  return label_of(
      type, type.width() == 1 ? std::int16_t{load<std::int8_t>(bytes_.data())} : load<std::int16_t>(bytes_.data()));
}

std::span<const std::string> Value::names() const {
  return type_.kind() == TypeKind::json ? std::span(paths_) : type_.child_names();
}

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(names(), name);
  return found == names().end() ? nullptr : &items_[found - names().begin()];
}

Value Column::at(std::size_t row) const {
  if (row >= size()) fail(ErrorCode::invalid_argument, "there is no row {} in a column of {}", row, size());
  Value value(type(), {});
  switch (type().layout()) {
    case Layout::fixed:
    case Layout::string:
      if (!value.is_null()) value.bytes_ = bytes_at(*this, row);
      break;
    case Layout::nullable: return null_map()[row] != 0 ? Value() : child(0).at(row);
    case Layout::dictionary: return child(0).at(indexes()[row]);
    case Layout::array:
      for (std::size_t item = offsets()[row]; item < offsets()[row + 1]; ++item) {
        value.items_.push_back(child(0).at(item));
      }
      break;
    case Layout::tuple:
      for (const Column& element : children()) value.items_.push_back(element.at(row));
      break;
    case Layout::variant: {
      const std::optional<Cell> cell = alternative_at(*this, row);
      if (!cell) return {};
      value = cell->column->at(cell->row);
      value.type_ = cell->column->type();  // Here LowCardinality(T) and T are different alternatives.
      break;
    }
    case Layout::object: {
      std::vector<std::pair<std::string_view, Cell>> members;
      for_each_member(*this, row, [&](std::string_view path, Cell cell) { members.emplace_back(path, cell); });
      std::ranges::sort(members, {}, &std::pair<std::string_view, Cell>::first);
      for (const auto& [path, cell] : members) {
        value.paths_.emplace_back(path);
        value.items_.push_back(cell.column->at(cell.row));
      }
    }
  }
  return value;
}

}  // namespace colwire
