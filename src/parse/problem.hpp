#pragma once

#include <cstdint>

namespace colwire::parse {

/// Why a text is not a value of a type. It is a result and not an exception, because trying types is routine.
enum class Problem : std::uint8_t {
  none,
  malformed,
  out_of_range,
  inexact,
  leading_zero,
  comma_in_number,
  point_in_number,
  no_such_time,
  skipped_time,
  day_or_month,
  short_year,
  unknown_key,
  repeated_key,
  no_value,
};

}  // namespace colwire::parse
