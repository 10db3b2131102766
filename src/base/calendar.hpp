#pragma once

#include <cstdint>

// The proleptic Gregorian calendar, for any day that 64 bits of seconds can reach.

namespace colwire {

inline constexpr std::int64_t seconds_per_day = 86'400;

struct CivilDay {
  std::int64_t year = 1970;
  unsigned month = 1;
  unsigned day = 1;

  friend constexpr bool operator==(const CivilDay&, const CivilDay&) = default;
};

/// Rounds down, where `/` rounds towards zero. @pre `divisor > 0`.
constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr bool is_leap_year(std::int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

/// @pre `month` is from 1 to 12.
constexpr unsigned days_in_month(std::int64_t year, unsigned month) {
  if (month == 2) return is_leap_year(year) ? 29 : 28;
  return 30 + (month + month / 8) % 2;
}

namespace calendar {

// Years are counted from March here, which puts the leap day last. Every 400 years then repeat exactly, and the
// months from March on run in a pattern of 153 days to each five.
inline constexpr std::int64_t days_per_cycle = 146'097;
inline constexpr std::int64_t epoch_day = 719'468;  // From 0000-03-01 to 1970-01-01.

}  // namespace calendar

/// Days since 1970-01-01. @pre The date exists.
constexpr std::int64_t days_from_civil(const CivilDay& date) {
  const std::int64_t year = date.year - (date.month < 3 ? 1 : 0);
  const unsigned month = (date.month + 9) % 12;
  const std::int64_t leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
  return year * 365 + leap_days + (153 * month + 2) / 5 + date.day - 1 - calendar::epoch_day;
}

constexpr CivilDay civil_from_days(std::int64_t days) {
  days += calendar::epoch_day;
  const std::int64_t cycle = floor_divide(days, calendar::days_per_cycle);
  // In quarter days, so that a mean century and a mean year are whole numbers.
  const auto in_cycle = static_cast<unsigned>(days - cycle * calendar::days_per_cycle) * 4 + 3;
  const unsigned in_century = in_cycle % 146'097 | 3;
  const unsigned in_year = in_century % 1461 / 4;
  const unsigned month = (5 * in_year + 2) / 153;
  return {.year = cycle * 400 + in_cycle / 146'097 * 100 + in_century / 1461 + (month >= 10 ? 1 : 0),
          .month = (month + 2) % 12 + 1,
          .day = in_year - (153 * month + 2) / 5 + 1};
}

}  // namespace colwire
