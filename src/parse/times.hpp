#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time_zone.hpp"
#include "parse/problem.hpp"

// Dates and times from their text. Each function reads all of the text or refuses it.

namespace colwire::parse {

inline constexpr unsigned finest_scale = 9;

/// A date, perhaps with a time, as it was written.
struct Moment {
  std::int64_t local = 0;  ///< Seconds since 1970 on the writer's clock.
  std::uint32_t nanoseconds = 0;
  std::optional<std::int32_t> offset{};  ///< Seconds east of UTC.
  bool has_time = false;
  bool has_fraction = false;

  /// Set where only one order of day and month makes a date, as in 31/01/2024.
  std::optional<bool> day_first{};

  /// Whether there were digits, other than zeros, after those of `nanoseconds`.
  bool finer_than_nanoseconds = false;

  /// Drops the digits after the first `scale` of the fraction, which gives the earlier instant.
  void cut_to(unsigned scale);
};

/// ISO 8601 and its looser relatives: `2024-3-5`, `2024/03/05 9:30 PM`, `5.3.2024`, `Tue, 5 Mar 2024 09:30:00 GMT`.
/// `day_first` is the order in `05/03/2024`; without it, such a date is refused unless only one order is possible.
Problem read_moment(std::string_view text, std::optional<bool> day_first, Moment& moment);

/// As `read_moment`, for text that is written as `format` says, in the notation of `strptime` and with `%f` for a
/// fraction. A time may follow a format that has none. The text may also be ISO 8601, which cannot be mistaken.
Problem read_formatted_moment(std::string_view text, const std::string& format, Moment& moment);

/// Throws for a format that `read_formatted_moment` would misread.
void check_date_format(std::string_view format);

/// Seconds since 1970, with any fraction; or milliseconds, microseconds or nanoseconds, told by their length.
/// Unless `any_length`, a number too short to be a recent time is refused: it may be a spreadsheet's day number.
/// @pre `text` is padded, as a token's is.
Problem read_timestamp(std::string_view text, bool any_length, Moment& moment);

/// The instant of `moment` in units of 10^-scale seconds. `zone` is used if it has no offset.
Problem to_ticks(const Moment& moment, TimeZone& zone, unsigned scale, std::int64_t& ticks);

/// `[-]h:mm:ss[.f]` up to 999 hours, or seconds, in units of 10^-scale seconds. With `round`, further digits are
/// dropped.
Problem read_duration(std::string_view text, unsigned scale, std::int64_t& ticks, bool round = false);

}  // namespace colwire::parse
