#pragma once

#include <colwire/detail/shapes.hpp>
#include <colwire/value.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

// C++ values as `Value`s, each in the type that says most plainly what it is.

#pragma GCC visibility push(default)
namespace colwire::detail {

template <typename T>
Value to_value(const T& value) {
  if constexpr (std::same_as<T, std::nullptr_t> || std::same_as<T, std::monostate>) {
    return {};
  } else if constexpr (std::convertible_to<const T&, Value>) {
    return value;
  } else if constexpr (Countable<T>) {
    return from_count(Counted<T>::count(value), Counted<T>::unit());
  } else if constexpr (is_instance<T, std::optional>) {
    return value ? to_value(*value) : Value();
  } else if constexpr (is_instance<T, std::variant>) {
    return std::visit([](const auto& held) { return to_value(held); }, value);
  } else if constexpr (is_instance<T, std::chrono::time_point>) {
    static_assert(std::same_as<typename T::clock, std::chrono::local_t>,
                  "only the system's clock and local times tell the date");
    // Text is read in the zone of the type that it goes into.
    return to_string(to_value(std::chrono::sys_time<typename T::duration>(value.time_since_epoch())));
  } else if constexpr (requires { typename T::mapped_type; }) {
    std::vector<std::pair<Value, Value>> entries;
    if constexpr (std::ranges::sized_range<const T>) entries.reserve(std::ranges::size(value));
    for (const auto& [key, item] : value) entries.emplace_back(to_value(key), to_value(item));
    return Value::map(std::move(entries));
  } else if constexpr (std::ranges::input_range<const T>) {
    std::vector<Value> items;
    if constexpr (std::ranges::sized_range<const T>) items.reserve(std::ranges::size(value));
    for (const auto& item : value) items.push_back(to_value<std::ranges::range_value_t<const T>>(item));
    return Value::array(std::move(items));
  } else {
    static_assert(
        requires { std::tuple_size<T>::value; }, "colwire cannot make a Value of this type");
    return std::apply([](const auto&... elements) { return Value::tuple({to_value(elements)...}); }, value);
  }
}

}  // namespace colwire::detail
#pragma GCC visibility pop
