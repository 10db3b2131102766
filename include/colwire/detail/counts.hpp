#pragma once

#include <colwire/value.hpp>

#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

// Integers, enums, decimals and times are all counts of some unit, which a ClickHouse type names.

#pragma GCC visibility push(default)
namespace colwire::detail {

template <typename T>
inline constexpr bool is_wide_int = false;
template <std::size_t Bits, bool Signed>
inline constexpr bool is_wide_int<WideInt<Bits, Signed>> = true;

template <typename T>
concept Integer = BuiltinInteger<T> || is_wide_int<T>;

/// `number` as a `To`, if that holds it. One of the two types is `Wide`.
template <Integer To, Integer From>
constexpr std::optional<To> exactly(const From& number) {
  if constexpr (is_wide_int<From>) {
    const auto low = static_cast<Wide>(UnsignedWide{number.limbs[1]} << 64 | number.limbs[0]);
    if (From(low) == number && (low < 0) == number.negative()) return low;
  } else if constexpr (is_wide_int<To>) {
    if (To(number).negative() == (number < 0)) return To(number);
  } else {
    const auto result = static_cast<To>(number);  // NOLINT(bugprone-signed-char-misuse): an Int8 is a number.
    if (static_cast<From>(result) == number && is_negative(result) == is_negative(number)) return result;
  }
  return std::nullopt;
}

/// The type that a `Scalar` of this kind stands for.
const Type& plain_type(TypeKind kind);

/// The value of the type `unit` that stores the integer `count`. Throws if that type cannot show it.
Value from_count(const Value& count, const Type& unit);

[[noreturn]] void fail_time_out_of_range();
[[noreturn]] void fail_time_inexact();
[[noreturn]] void fail_no_such_date();

/// How a `T` is a count. Each specialisation has:
///
///     Count        the integer that `unit()` stores
///     unit()       the type that says most plainly what a `T` is
///     count(value), make(count)
template <typename T>
struct Counted {};

template <typename T>
concept Countable = requires {
  typename Counted<T>::Count;
};

template <typename T, typename Number>
struct CountedNumber {
  using Count = Number;
  static const Type& unit() { return plain_type(kind_of<Count>()); }
  static Count count(const T& value) { return static_cast<Count>(value); }
  static T make(const Count& count) { return static_cast<T>(count); }
};

template <Integer T>
struct Counted<T> : CountedNumber<T, T> {};

template <typename T>
requires std::is_enum_v<T>
struct Counted<T> : CountedNumber<T, std::underlying_type_t<T>> {
};

template <unsigned Precision, unsigned Scale>
struct Counted<Decimal<Precision, Scale>> {
  using Count = typename Decimal<Precision, Scale>::Unscaled;

  static const Type& unit() {
    static const Type type = Type::parse("Decimal(" + std::to_string(Precision) + ", " + std::to_string(Scale) + ")");
    return type;
  }
  static Count count(const Decimal<Precision, Scale>& value) { return value.unscaled; }
  static Decimal<Precision, Scale> make(const Count& count) { return {count}; }
};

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

/// A `Duration` in the type that `role` picks. A unit that has none is counted in seconds, or else in nanoseconds.
template <std::string_view TimeUnit::*role, typename Duration>
class CountedTime {
  using Rep = typename Duration::rep;
  using Period = typename Duration::period;
  static constexpr bool is_whole = std::integral<Rep>;
  using Fallback = std::conditional_t<is_whole && Period::den == 1, std::ratio<1>, std::nano>;
  using Tick = std::conditional_t<is_whole && !(time_unit<Period>().*role).empty(), Period, Fallback>;
  using TicksPerPeriod = std::ratio_divide<Period, Tick>;
  static constexpr std::string_view type_name = time_unit<Tick>().*role;

 public:
  using Count = std::conditional_t<type_name == "Date32", std::int32_t, std::int64_t>;

  static const Type& unit() {
    static const Type type = Type::parse(type_name);
    return type;
  }

  static Count count(Duration time) {
    if constexpr (is_whole && TicksPerPeriod::den == 1) {
      return narrowed<Count>(Wide{time.count()} * TicksPerPeriod::num);
    } else {
      const long double nanoseconds = std::round(std::chrono::duration<long double, std::nano>(time).count());
      if (!(std::abs(nanoseconds) < 0x1p63)) fail_time_out_of_range();
      return static_cast<Count>(nanoseconds);
    }
  }

  static Duration make(Count count) {
    if constexpr (is_whole) {
      const Wide scaled = Wide{count} * TicksPerPeriod::den;
      if (scaled % TicksPerPeriod::num != 0) fail_time_inexact();
      return Duration(narrowed<Rep>(scaled / TicksPerPeriod::num));
    } else {
      return std::chrono::duration<Count, Tick>(count);
    }
  }

 private:
  template <typename To>
  static To narrowed(Wide ticks) {
    const std::optional<To> result = exactly<To>(ticks);
    if (!result) fail_time_out_of_range();
    return *result;
  }
};

template <typename Rep, typename Period>
struct Counted<std::chrono::duration<Rep, Period>>
    : CountedTime<&TimeUnit::interval, std::chrono::duration<Rep, Period>> {};

template <typename Duration>
struct Counted<std::chrono::sys_time<Duration>> {
  using SinceEpoch = CountedTime<&TimeUnit::instant, Duration>;
  using Count = typename SinceEpoch::Count;

  static const Type& unit() { return SinceEpoch::unit(); }
  static Count count(std::chrono::sys_time<Duration> time) { return SinceEpoch::count(time.time_since_epoch()); }
  static std::chrono::sys_time<Duration> make(Count count) {
    return std::chrono::sys_time<Duration>(SinceEpoch::make(count));
  }
};

template <>
struct Counted<std::chrono::year_month_day> {
  using Days = Counted<std::chrono::sys_days>;
  using Count = Days::Count;

  static const Type& unit() { return Days::unit(); }

  static Count count(std::chrono::year_month_day date) {
    if (!date.ok()) fail_no_such_date();
    return Days::count(date);
  }

  static std::chrono::year_month_day make(Count count) {
    constexpr std::chrono::sys_days first = std::chrono::year::min() / 1 / 1;
    constexpr std::chrono::sys_days last = std::chrono::year::max() / 12 / 31;
    const std::chrono::sys_days day = Days::make(count);
    if (day < first || day > last) fail_time_out_of_range();
    return day;
  }
};

}  // namespace colwire::detail
#pragma GCC visibility pop
