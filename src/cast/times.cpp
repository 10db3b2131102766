#include "cast/times.hpp"

#include <array>

#include "base/calendar.hpp"
#include "cast/misfit.hpp"
#include "cast/numbers.hpp"
#include "cast/rules.hpp"
#include "types/make_type.hpp"

namespace colwire::casting {
namespace {

constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t hour = 3600 * second;

// Both follow `interval_units`.
constexpr std::array<std::int64_t, 8> interval_nanoseconds{1,           1000, 1'000'000, second,
                                                           60 * second, hour, 24 * hour, 168 * hour};
constexpr std::array<std::int64_t, 3> interval_months{1, 3, 12};

/// Midnight, or the moment after it where the clocks skip midnight.
std::int64_t first_instant(TimeZone& zone, std::int64_t day) {
  const std::int64_t midnight = day * seconds_per_day;
  const std::int64_t instant = zone.to_instant(midnight);
  return instant + (midnight - zone.to_local(instant));
}

std::int64_t day_at(TimeZone& zone, std::int64_t instant) {
  return floor_divide(zone.to_local(instant), seconds_per_day);
}

}  // namespace

std::optional<std::int64_t> nanoseconds_per_tick(const Type& type) {
  switch (type.kind()) {
    case TypeKind::date:
    case TypeKind::date32: return 24 * hour;
    case TypeKind::datetime:
    case TypeKind::datetime64:
    case TypeKind::time:
    case TypeKind::time64: return static_cast<std::int64_t>(second / power_of_ten(type.scale()));
    case TypeKind::interval:
      if (type.node().interval_unit >= interval_nanoseconds.size()) return std::nullopt;
      return interval_nanoseconds[type.node().interval_unit];
    default: return std::nullopt;
  }
}

std::int64_t step_of(const Type& type) {
  const std::optional<std::int64_t> nanoseconds = nanoseconds_per_tick(type);
  return nanoseconds ? *nanoseconds : interval_months[type.node().interval_unit - interval_nanoseconds.size()];
}

Column same_time(const Column& values, const Type& to, const Policy& policy) {
  return rescale(values, step_of(values.type()), to, step_of(to), policy);
}

Column start_of_day(const Column& values, const Type& to, const Policy& policy) {
  TimeZone zone = policy.zone_of(to);
  Numbers out(values, to, policy);
  for_each_number(values, [&, per_second = power_of_ten(to.scale())](std::size_t row, Wide day) {
    const std::int64_t instant = first_instant(zone, static_cast<std::int64_t>(day));
    if (day_at(zone, instant) != day) fail_to_fit(values, row, to);  // A zone that crossed the date line lacks a day.
    out.put(row, instant * per_second);
  });
  return out.finish();
}

Column day_of_instant(const Column& values, const Type& to, const Policy& policy) {
  constexpr std::int64_t far_past_any_date = std::int64_t{1} << 50;
  TimeZone zone = policy.zone_of(values.type());
  const auto per_second = static_cast<std::int64_t>(power_of_ten(values.type().scale()));
  Numbers out(values, to, policy);
  for_each_number(values, [&](std::size_t row, Wide ticks) {
    const std::int64_t instant = floor_divide(static_cast<std::int64_t>(ticks), per_second);
    if (instant < -far_past_any_date || instant > far_past_any_date) fail_to_fit(values, row, to);
    const std::int64_t day = day_at(zone, instant);
    out.put(row, Wide{day});
    if (Wide{first_instant(zone, day)} * per_second != ticks) out.allow_rounding(row);
  });
  return out.finish();
}

}  // namespace colwire::casting
