#include <colwire/type.hpp>

#include <algorithm>

#include "types/kind_table.hpp"
#include "types/make_type.hpp"
#include "types/type_node.hpp"

namespace colwire {

Type::Type() : Type(types::plain(TypeKind::nothing)) {}

const std::string& Type::name() const { return node_->name; }
TypeKind Type::kind() const { return node_->kind; }
Layout Type::layout() const { return facts(kind()).layout; }
std::size_t Type::width() const { return node_->width; }
std::span<const Type> Type::children() const { return node_->children; }
std::span<const std::string> Type::child_names() const { return node_->child_names; }
unsigned Type::precision() const { return node_->precision; }
unsigned Type::scale() const { return node_->scale; }
std::size_t Type::dimension() const { return node_->dimension; }
const std::string& Type::timezone() const { return node_->timezone; }
std::span<const EnumItem> Type::enum_items() const { return node_->enum_items; }

TypeKind Type::stored_as() const {
  if (kind() != TypeKind::decimal) return facts(kind()).stored_as;
  switch (width()) {
    case 4: return TypeKind::int32;
    case 8: return TypeKind::int64;
    case 16: return TypeKind::int128;
    default: return TypeKind::int256;
  }
}

bool Type::admits_null() const {
  if (kind() == TypeKind::low_cardinality) return child(0).admits_null();
  return kind() == TypeKind::nullable || layout() == Layout::variant;
}

std::optional<std::string_view> Type::enum_label(std::int64_t value) const {
  const auto& items = node_->enum_items;
  const auto found = std::ranges::lower_bound(items, value, {}, &EnumItem::value);
  if (found == items.end() || found->value != value) return std::nullopt;
  return found->label;
}

std::optional<std::int16_t> Type::enum_value(std::string_view label) const {
  const auto& order = node_->enum_label_order;
  const auto label_at = [this](std::uint32_t i) { return std::string_view(node_->enum_items[i].label); };
  const auto found = std::ranges::lower_bound(order, label, {}, label_at);
  if (found == order.end() || label_at(*found) != label) return std::nullopt;
  return node_->enum_items[*found].value;
}

}  // namespace colwire
