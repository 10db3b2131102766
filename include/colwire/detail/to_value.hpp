#pragma once

#include <colwire/error.hpp>
#include <colwire/value.hpp>

#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// C++ values as `Value`s, each in the type that says most plainly what it is.

namespace colwire::detail {

/// A unit of time that ClickHouse has, with its types for a duration and for an instant.
struct TimeUnit {
  std::string_view interval;
  std::string_view instant{};
};

/// Nothing if ClickHouse has no such unit.
template <typename Period>
constexpr TimeUnit time_unit() {
  if (std::ratio_equal_v<Period, std::nano>) return {"IntervalNanosecond", "DateTime64(9)"};
  if (std::ratio_equal_v<Period, std::micro>) return {"IntervalMicrosecond", "DateTime64(6)"};
  if (std::ratio_equal_v<Period, std::milli>) return {"IntervalMillisecond", "DateTime64(3)"};
  if (std::ratio_equal_v<Period, std::ratio<1>>) return {"IntervalSecond", "DateTime64(0)"};
  if (std::ratio_equal_v<Period, std::chrono::minutes::period>) return {"IntervalMinute"};
  if (std::ratio_equal_v<Period, std::chrono::hours::period>) return {"IntervalHour"};
  if (std::ratio_equal_v<Period, std::chrono::days::period>) return {"IntervalDay", "Date32"};
  if (std::ratio_equal_v<Period, std::chrono::weeks::period>) return {"IntervalWeek"};
  if (std::ratio_equal_v<Period, std::chrono::months::period>) return {"IntervalMonth"};
  if (std::ratio_equal_v<Period, std::chrono::years::period>) return {"IntervalYear"};
  return {};
}

/// `time` in the type that `role` picks. A unit that has none is counted in seconds, or else in nanoseconds.
template <std::string_view TimeUnit::*role, typename Rep, typename Period>
Value time_value(std::chrono::duration<Rep, Period> time) {
  if constexpr (std::integral<Rep> && !(time_unit<typename Period::type>().*role).empty()) {
    static const Type type = Type::parse(time_unit<typename Period::type>().*role);
    return Value(time.count()).to(type);
  } else if constexpr (std::integral<Rep> && Period::den == 1) {
    return time_value<role>(std::chrono::seconds(time));
  } else {
    // Through a float, so that a time which is out of range is an error and does not wrap.
    const double nanoseconds = std::round(std::chrono::duration<double, std::nano>(time).count());
    return time_value<role>(std::chrono::nanoseconds(Value(nanoseconds).get<std::int64_t>()));
  }
}

template <typename T, template <typename...> typename Template>
inline constexpr bool is_instance = false;
template <template <typename...> typename Template, typename... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

template <typename T>
Value to_value(const T& value) {
  if constexpr (std::same_as<T, std::nullptr_t> || std::same_as<T, std::monostate>) {
    return {};
  } else if constexpr (std::convertible_to<const T&, Value>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<std::underlying_type_t<T>>(value);
  } else if constexpr (is_instance<T, std::optional>) {
    return value ? to_value(*value) : Value();
  } else if constexpr (is_instance<T, std::variant>) {
    return std::visit([](const auto& held) { return to_value(held); }, value);
  } else if constexpr (is_instance<T, std::chrono::duration>) {
    return time_value<&TimeUnit::interval>(value);
  } else if constexpr (std::same_as<T, std::chrono::year_month_day>) {
    if (!value.ok()) throw Error(ErrorCode::invalid_argument, "expected a date that exists");
    return to_value(std::chrono::sys_days(value));
  } else if constexpr (is_instance<T, std::chrono::time_point>) {
    constexpr bool wall_clock = std::same_as<typename T::clock, std::chrono::local_t>;
    static_assert(wall_clock || std::same_as<typename T::clock, std::chrono::system_clock>,
                  "only the system's clock and local times tell the date");
    const Value time = time_value<&TimeUnit::instant>(value.time_since_epoch());
    return wall_clock ? Value(to_string(time)) : time;  // Text is read in the zone of the type that it goes into.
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
