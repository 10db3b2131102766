#pragma once

#include <colwire/detail/counts.hpp>
#include <colwire/error.hpp>
#include <colwire/schema.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// The shapes of C++ type that have a column. access.hpp reads each, and push.hpp writes it.

#pragma GCC visibility push(default)
namespace colwire::detail {

template <typename T, template <typename...> typename Template>
inline constexpr bool is_instance = false;
template <template <typename...> typename Template, typename... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

template <typename T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// A scalar that only its very own type holds.
template <typename T>
concept Opaque = Scalar<T> && !Integer<T> && !Real<T>;

template <typename T>
concept OwnedText = is_instance<T, std::basic_string> && std::same_as<typename T::value_type, char>;

template <typename T>
concept Text = OwnedText<T> || std::same_as<T, std::string_view>;

template <typename T>
concept TupleLike = is_instance<T, std::tuple> || is_instance<T, std::pair>;

/// A struct that lists its members; see structs.hpp.
template <typename T>
concept Record = requires {
  colwire_fields(std::type_identity<T>());
};

/// The last condition keeps out `std::filesystem::path`, which is a range of paths.
template <typename T>
concept Sequence = !Text<T> && !Record<T> && !is_instance<T, std::optional> && std::is_class_v<T> &&
                   std::ranges::input_range<const T> && !std::same_as<std::ranges::range_value_t<const T>, T>;

template <typename T>
concept Mapping = Sequence<T> && requires {
  typename T::mapped_type;
};

template <Sequence T>
struct ItemType : std::type_identity<std::ranges::range_value_t<const T>> {};
template <Mapping T>
struct ItemType<T> : std::type_identity<std::pair<typename T::key_type, typename T::mapped_type>> {};
template <Sequence T>
using ItemOf = typename ItemType<T>::type;

template <Record T>
inline constexpr auto members_of = colwire_fields(std::type_identity<T>());

template <Record T>
using MemberIndexes = std::make_index_sequence<std::tuple_size_v<decltype(members_of<T>)>>;

template <Record T, std::size_t I>
using MemberType = std::remove_cvref_t<decltype(std::declval<T&>().*std::get<I>(members_of<T>).pointer)>;

template <Record T>
inline constexpr auto member_names = std::apply(
    [](auto... members) { return std::array<std::string_view, sizeof...(members)>{members.name...}; }, members_of<T>);

template <typename T>
constexpr bool is_mappable();

/// A Variant's alternatives are never NULL, nor of many types themselves.
template <typename T>
constexpr bool is_alternative() {
  constexpr bool is_open = std::same_as<T, Value> || is_instance<T, std::optional> || is_instance<T, std::variant>;
  return std::same_as<T, std::monostate> || (!is_open && is_mappable<T>());
}

template <typename T>
constexpr bool is_mappable() {
  if constexpr (is_instance<T, std::optional>) {
    return is_mappable<typename T::value_type>();
  } else if constexpr (Sequence<T>) {
    return is_mappable<ItemOf<T>>();
  } else if constexpr (TupleLike<T>) {
    return []<template <typename...> typename Tuple, typename... Ts>(std::type_identity<Tuple<Ts...>>) {
      return (is_mappable<Ts>() && ...);
    }(std::type_identity<T>());
  } else if constexpr (is_instance<T, std::variant>) {
    return []<typename... Ts>(std::type_identity<std::variant<Ts...>>) {
      return (is_alternative<Ts>() && ...);
    }(std::type_identity<T>());
  } else {
    return Countable<T> || Scalar<T> || Text<T> || Record<T> || std::same_as<T, Value>;
  }
}

/// `family(arguments...)`, without the arguments that are `Nothing`.
Type compound_type(std::string_view family, const std::vector<Type>& arguments);

/// The type that says most plainly what a `T` is.
template <typename T>
const Type& own_type();

template <template <typename...> typename Template, typename... Ts>
std::vector<Type> own_types(std::type_identity<Template<Ts...>> /*tuple_or_variant*/) {
  return {own_type<Ts>()...};
}

template <Record T, std::size_t... I>
Schema own_schema(std::index_sequence<I...> /*members*/) {
  return Schema({Field{std::string(member_names<T>[I]), own_type<MemberType<T, I>>()}...});
}

template <typename T>
Type make_own_type() {
  if constexpr (Countable<T>) {
    return Counted<T>::unit();
  } else if constexpr (Scalar<T> || std::same_as<T, std::monostate>) {
    return plain_type(kind_of<T>());
  } else if constexpr (Text<T>) {
    return plain_type(TypeKind::string);
  } else if constexpr (Record<T>) {
    return Type::parse("Tuple(" + own_schema<T>(MemberIndexes<T>()).to_string() + ")");
  } else if constexpr (Mapping<T>) {
    return compound_type("Map", own_types(std::type_identity<ItemOf<T>>()));
  } else if constexpr (Sequence<T>) {
    return compound_type("Array", {own_type<ItemOf<T>>()});
  } else if constexpr (TupleLike<T>) {
    return compound_type("Tuple", own_types(std::type_identity<T>()));
  } else if constexpr (is_instance<T, std::variant>) {
    return compound_type("Variant", own_types(std::type_identity<T>()));
  } else if constexpr (is_instance<T, std::optional>) {
    const Type& inner = own_type<typename T::value_type>();
    return inner.admits_null() ? inner : compound_type("Nullable", {inner});
  } else {
    return Type::parse("Dynamic");
  }
}

template <typename T>
const Type& own_type() {
  static const Type type = make_own_type<T>();
  return type;
}

/// How freely a C++ type is matched with a column's. Each allows less than the one before.
enum class Match {
  column,   ///< The program has named the type for this column. An integer may be a Decimal's unscaled number.
  member,   ///< An integer may still be a time's ticks or an Enum's number, and a string the text of an address.
  closest,  ///< Only a type of the same sort that holds every value.
};

/// Whether a string stands for the text of the type's values, and not for their bytes.
bool is_spelled_out(const Type& type);

/// Calls `bind` with the candidate that is `type` itself, or else with each in turn until it does not throw an `Error`.
/// False if none would do.
bool bind_nearest(const Type& type, std::span<const Type> candidates,
                  const std::function<void(std::size_t candidate, Match)>& bind);

/// Throws `type_mismatch` unless `type` is a Tuple of `size` elements.
void require_tuple(const Type& type, std::size_t size);

/// Whether a column or element that has no member is passed over. It can be in reading, but not in writing.
enum class Others { skipped, refused };

/// The position of each member's column. A tuple without names goes by position.
std::vector<std::size_t> place_members(std::span<const std::string_view> members, const Schema& schema, Others others);
std::vector<std::size_t> place_members(std::span<const std::string_view> members, const Type& tuple, Others others);

/// `error`, with `name` put before its path of columns.
Error inside(std::string_view name, const Error& error);

/// Runs `step`. What goes wrong is in the column or element `name`.
template <typename Step>
[[gnu::always_inline]] inline auto in_column(std::string_view name, Step&& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw inside(name, error);
  }
}

}  // namespace colwire::detail
#pragma GCC visibility pop
