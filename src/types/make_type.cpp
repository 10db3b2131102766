#include "types/make_type.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/ascii.hpp"
#include "base/budget.hpp"
#include "base/fail.hpp"
#include "types/kind_table.hpp"
#include "types/type_name.hpp"

namespace colwire::types {
namespace {

/// Fills in what follows from the rest. Only geo types and Object come with a name.
Type seal(TypeNode node) {
  if (node.width == 0) node.width = facts(node.kind).width;
  if (node.alias != Alias::geo && node.alias != Alias::object) node.name = canonical_name(node);
  Budget::charge(sizeof(TypeNode) + node.name.size());
  return Type(std::make_shared<const TypeNode>(std::move(node)));
}

void require_range(std::string_view what, std::uint64_t value, std::uint64_t low, std::uint64_t high) {
  if (value < low || value > high) {
    fail(ErrorCode::corrupt, "expected {} from {} to {}, found {}", what, low, high, value);
  }
}

void require_inside(bool allowed, const Type& inner, std::string_view place) {
  if (!allowed) fail(ErrorCode::corrupt, "the type {} is not allowed {}", excerpt(inner.name()), place);
}

/// It stands in a type's name without quotes.
void require_function_name(std::string_view name) {
  if (name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_word_character)) {
    fail(ErrorCode::corrupt, "expected an aggregate function, found {}", excerpt(name));
  }
}

/// The positions 0..count-1, ordered by the name that `name_at` gives each. Names must not repeat.
template <typename NameAt>
std::vector<std::uint32_t> order_by_unique_name(std::size_t count, std::string_view what, NameAt name_at) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, name_at);
  const auto repeat = std::ranges::adjacent_find(order, {}, name_at);
  if (repeat != order.end()) fail(ErrorCode::corrupt, "the {} {} appears twice", what, excerpt(name_at(*repeat)));
  return order;
}

std::vector<std::uint32_t> order_by_unique_name(const std::vector<std::string>& names, std::string_view what) {
  return order_by_unique_name(names.size(), what, [&](std::uint32_t i) { return std::string_view(names[i]); });
}

bool fits_in_dictionary(const Type& type) {
  switch (type.kind()) {
    case TypeKind::nothing:
    case TypeKind::decimal:
    case TypeKind::datetime64:
    case TypeKind::time64:
    case TypeKind::enum8:
    case TypeKind::enum16: return false;
    default: return type.layout() == Layout::fixed || type.kind() == TypeKind::string;
  }
}

bool holds_state(const Type& type) {
  return type.kind() == TypeKind::aggregate_function || std::ranges::any_of(type.children(), holds_state);
}

/// ClickHouse 26.9 puts these in backticks, and some earlier version does not.
bool holds_new_keyword(const Type& type) {
  const auto is_new_keyword = [](std::string_view name) {
    constexpr std::array keywords{"false", "from", "inf", "infinity", "nan", "select", "some", "top", "true", "values"};
    return std::ranges::any_of(keywords, [&](const char* word) { return equal_ignoring_case(name, word); });
  };
  // A Map's entries are called `keys` and `values`, but its name does not show that.
  if (type.kind() == TypeKind::map) return std::ranges::any_of(type.child(0).children(), holds_new_keyword);
  return std::ranges::any_of(type.child_names(), is_new_keyword) ||
         std::ranges::any_of(type.children(), holds_new_keyword);
}

Type named(std::string name, TypeKind kind, std::vector<Type> children) {
  return seal({.kind = kind, .children = std::move(children), .alias = Alias::geo, .name = std::move(name)});
}

std::vector<Type> make_geo_types() {
  const Type point = named("Point", TypeKind::tuple, {plain(TypeKind::float64), plain(TypeKind::float64)});
  const Type ring = named("Ring", TypeKind::array, {point});
  const Type line = named("LineString", TypeKind::array, {point});
  const Type polygon = named("Polygon", TypeKind::array, {ring});
  // In the order of Geometry's discriminators, which is fixed: later types are appended, not sorted in.
  std::vector<Type> all{line,
                        named("MultiLineString", TypeKind::array, {line}),
                        named("MultiPolygon", TypeKind::array, {polygon}),
                        point,
                        polygon,
                        ring,
                        named("MultiPoint", TypeKind::array, {point})};
  all.push_back(named("Geometry", TypeKind::variant, all));
  return all;
}

}  // namespace

const Type& plain(TypeKind kind) {
  static const std::vector<Type> table = [] {
    std::vector<Type> all;
    all.reserve(kind_table.size());
    for (const KindFacts& row : kind_table) all.push_back(seal({.kind = row.plain ? row.kind : TypeKind::nothing}));
    return all;
  }();
  return table[static_cast<std::size_t>(kind)];
}

Type decimal(std::uint64_t precision, std::uint64_t scale) {
  require_range("a Decimal precision", precision, 1, 76);
  require_range("a Decimal scale", scale, 0, precision);
  const std::size_t width = precision <= 9 ? 4 : precision <= 18 ? 8 : precision <= 38 ? 16 : 32;
  return seal({.kind = TypeKind::decimal,
               .width = width,
               .precision = static_cast<unsigned>(precision),
               .scale = static_cast<unsigned>(scale)});
}

Type datetime(std::string timezone) { return seal({.kind = TypeKind::datetime, .timezone = std::move(timezone)}); }

Type datetime64(std::uint64_t scale, std::string timezone) {
  require_range("a DateTime64 scale", scale, 0, 9);
  return seal({.kind = TypeKind::datetime64, .scale = static_cast<unsigned>(scale), .timezone = std::move(timezone)});
}

Type time64(std::uint64_t scale) {
  require_range("a Time64 scale", scale, 0, 9);
  return seal({.kind = TypeKind::time64, .scale = static_cast<unsigned>(scale)});
}

Type interval(std::uint64_t unit) {
  require_range("an Interval unit", unit, 0, interval_units.size() - 1);
  return seal({.kind = TypeKind::interval, .interval_unit = static_cast<unsigned>(unit)});
}

Type fixed_string(std::uint64_t size) {
  require_range("a FixedString size", size, 1, 0xff'ffff);
  return seal({.kind = TypeKind::fixed_string, .width = size});
}

Type enumeration(TypeKind kind, std::vector<EnumItem> items) {
  if (items.empty()) fail(ErrorCode::corrupt, "an Enum needs at least one item");
  std::ranges::sort(items, {}, &EnumItem::value);
  const auto repeat = std::ranges::adjacent_find(items, {}, &EnumItem::value);
  if (repeat != items.end()) fail(ErrorCode::corrupt, "the Enum value {} appears twice", repeat->value);
  if (kind == TypeKind::enum8 && (items.front().value < -128 || items.back().value > 127)) {
    fail(ErrorCode::corrupt, "expected Enum8 values from -128 to 127, found {} to {}", items.front().value,
         items.back().value);
  }
  auto order = order_by_unique_name(items.size(), "Enum label",
                                    [&](std::uint32_t i) { return std::string_view(items[i].label); });
  return seal({.kind = kind, .enum_items = std::move(items), .enum_label_order = std::move(order)});
}

Type nullable(Type inner) {
  require_inside(fits_in_nullable(inner), inner, "in Nullable");
  return seal({.kind = TypeKind::nullable, .children = {std::move(inner)}});
}

Type low_cardinality(Type inner) {
  const Type& value = inner.kind() == TypeKind::nullable ? inner.child(0) : inner;
  require_inside(fits_in_dictionary(value), inner, "in LowCardinality");
  return seal({.kind = TypeKind::low_cardinality, .children = {std::move(inner)}});
}

Type array(Type item) { return seal({.kind = TypeKind::array, .children = {std::move(item)}}); }

Type tuple(std::vector<Type> elements, std::vector<std::string> names) {
  if (!names.empty() && names.size() != elements.size()) {
    fail(ErrorCode::corrupt, "a Tuple must name all of its elements or none");
  }
  for (const std::string& name : names) {
    if (name.empty() || name == "null") fail(ErrorCode::corrupt, "a Tuple element cannot be called {}", excerpt(name));
  }
  order_by_unique_name(names, "Tuple element");
  return seal({.kind = TypeKind::tuple, .children = std::move(elements), .child_names = std::move(names)});
}

Type nested(std::vector<Type> elements, std::vector<std::string> names) {
  if (names.empty()) fail(ErrorCode::corrupt, "Nested needs at least one named element");
  return seal(
      {.kind = TypeKind::array, .children = {tuple(std::move(elements), std::move(names))}, .alias = Alias::nested});
}

Type map(Type key, Type value) {
  require_inside(!key.admits_null() || key.layout() == Layout::variant, key, "as a Map key");
  return seal({.kind = TypeKind::map, .children = {tuple({std::move(key), std::move(value)}, {"keys", "values"})}});
}

Type qbit(Type element, std::uint64_t dimension, std::uint64_t stride) {
  require_inside(is_float(element.kind()) || element.kind() == TypeKind::int8, element, "in QBit");
  require_range("a QBit dimension", dimension, 1, 0xff'ffffULL * 8);
  if (stride != dimension && (stride == 0 || stride % 8 != 0 || dimension % stride != 0)) {
    fail(ErrorCode::corrupt, "expected a QBit stride that is a multiple of 8 and divides {}, found {}", dimension,
         stride);
  }
  return seal({.kind = TypeKind::qbit, .children = {std::move(element)}, .dimension = dimension, .stride = stride});
}

Type variant(std::vector<Type> alternatives) {
  std::erase(alternatives, plain(TypeKind::nothing));
  for (const Type& type : alternatives) require_inside(fits_in_variant(type), type, "in Variant");
  std::ranges::sort(alternatives, {}, &Type::name);
  alternatives.erase(std::unique(alternatives.begin(), alternatives.end()), alternatives.end());
  require_range("a number of Variant types", alternatives.size(), 1, 255);
  return seal({.kind = TypeKind::variant, .children = std::move(alternatives)});
}

Type announced_variant(std::vector<Type> alternatives) {
  Type sorted = variant(alternatives);
  const bool in_doubt =
      std::ranges::count_if(alternatives, holds_state) > 1 || std::ranges::any_of(alternatives, holds_new_keyword);
  if (!in_doubt || sorted.children().size() != alternatives.size()) return sorted;
  return with_children(sorted, std::move(alternatives));
}

Type dynamic(std::uint64_t max_types) {
  require_range("max_types", max_types, 0, DynamicSettings::most_types);
  return seal({.kind = TypeKind::dynamic, .dynamic = {.max_types = max_types}});
}

Type json(DynamicSettings settings, std::vector<Type> typed, std::vector<std::string> paths) {
  require_range("max_dynamic_types", settings.max_types, 0, DynamicSettings::most_types);
  require_range("max_dynamic_paths", settings.max_paths, 0, DynamicSettings::most_paths);
  auto& skipped = settings.skipped_paths;
  std::ranges::sort(skipped);
  skipped.erase(std::unique(skipped.begin(), skipped.end()), skipped.end());
  std::ranges::sort(settings.skipped_patterns);

  TypeNode node{.kind = TypeKind::json, .dynamic = std::move(settings)};
  for (const std::uint32_t i : order_by_unique_name(paths, "JSON path")) {
    node.children.push_back(std::move(typed[i]));
    node.child_names.push_back(std::move(paths[i]));
  }
  return seal(std::move(node));
}

Type object(bool nullable) {
  return seal({.kind = TypeKind::json,
               .alias = Alias::object,
               .name = nullable ? "Object(Nullable('json'))" : "Object('json')"});
}

bool holds_dynamic(const Type& type) {
  return type.kind() == TypeKind::dynamic || type.kind() == TypeKind::json ||
         std::ranges::any_of(type.children(), holds_dynamic);
}

Type came_full(const Type& type) {
  TypeNode node = type.node();
  node.dynamic.came_full = true;
  return seal(std::move(node));
}

Type aggregate_function(AggregateCall call, std::vector<Type> arguments, std::uint64_t state_version) {
  require_function_name(call.name);
  return seal({.kind = TypeKind::aggregate_function,
               .children = std::move(arguments),
               .call = std::move(call),
               .state_version = state_version});
}

Type simple_aggregate_function(AggregateCall call, Type value) {
  require_function_name(call.name);
  TypeNode node = value.node();
  node.alias = Alias::simple_aggregate;
  node.simple_call = std::move(call);
  node.wire_spelling.clear();
  node.aliased = {std::move(value)};
  return seal(std::move(node));
}

std::optional<Type> geo(std::string_view name) {
  static const std::vector<Type> all = make_geo_types();
  const auto found = std::ranges::find(all, name, &Type::name);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

Type with_children(const Type& type, std::vector<Type> children) {
  TypeNode node = type.node();
  if (node.alias == Alias::simple_aggregate) {
    return simple_aggregate_function(node.simple_call, with_children(node.aliased.front(), std::move(children)));
  }
  node.children = std::move(children);
  node.wire_spelling.clear();
  node.dynamic.wire_lists.clear();
  return seal(std::move(node));
}

Type with_wire_spelling(const Type& type, std::string_view spelling) {
  if (spelling == type.name()) return type;
  TypeNode node = type.node();
  node.wire_spelling = spelling;
  return seal(std::move(node));
}

bool fits_in_nullable(const Type& type) {
  switch (type.kind()) {
    case TypeKind::string:
    case TypeKind::tuple:
    case TypeKind::json:
    case TypeKind::qbit: return true;
    default: return type.layout() == Layout::fixed;
  }
}

bool fits_in_variant(const Type& type) { return !type.admits_null() && type.kind() != TypeKind::nothing; }

const Type& unwrapped(const Type& type) {
  const bool wraps = type.kind() == TypeKind::nullable || type.kind() == TypeKind::low_cardinality;
  return wraps ? unwrapped(type.child(0)) : type;
}

const Type& shared_paths() {
  static const Type type = map(plain(TypeKind::string), dynamic());
  return type;
}

}  // namespace colwire::types
