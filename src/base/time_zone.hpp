#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace colwire {

/// Converts between instants (seconds since 1970-01-01 00:00:00 UTC) and local times (the same count, on a wall
/// clock: see calendar.hpp). Each object remembers the offset that it met last, so give every thread its own copy.
class TimeZone {
 public:
  /// UTC.
  TimeZone();

  /// A name from the tz database, or a fixed offset such as `Fixed/UTC+05:30:00`. The name may be untrusted.
  /// Throws `unsupported` if this machine has no such zone.
  static TimeZone load(std::string_view name);

  /// A second tz database, for the names that the system's lacks. @pre No other thread loads a zone.
  static void set_spare_database(std::string folder);

  /// The zone of this machine: `TZ`, or else /etc/localtime.
  static TimeZone local();

  /// `load(name)`, or `local()` for an empty name: what a `timezone` option means.
  static TimeZone load_or_local(std::string_view name) { return name.empty() ? local() : load(name); }

  /// Seconds east of UTC at `instant`.
  std::int32_t offset_at(std::int64_t instant) {
    if (instant < span_.first || instant > span_.last) [[unlikely]] {
      move_to(instant);
    }
    return span_.offset;
  }

  /// @pre The magnitude of the argument is below 2^62.
  std::int64_t to_local(std::int64_t instant) { return instant + offset_at(instant); }

  /// Where a change of offset skips or repeats `local`, the earlier of its two readings, as in ClickHouse.
  std::int64_t to_instant(std::int64_t local) {
    const std::int64_t guess = local - span_.offset;
    if (guess - largest_change >= span_.first && guess + largest_change <= span_.last) return guess;
    return look_up_instant(local);
  }

 private:
  /// Instants that share an offset.
  struct Span {
    std::int64_t first = INT64_MIN;
    std::int64_t last = INT64_MAX;
    std::int32_t offset = 0;
  };
  class Rules;

  static constexpr std::int64_t largest_change = std::int64_t{2} * 86'400;

  explicit TimeZone(std::shared_ptr<const Rules> rules);
  void move_to(std::int64_t instant);
  std::int64_t look_up_instant(std::int64_t local);

  std::shared_ptr<const Rules> rules_;  // Null for UTC, whose one span never ends.
  Span span_;
};

}  // namespace colwire
