#pragma once

#include <colwire/error.hpp>
#include <colwire/limits.hpp>
#include <colwire/type.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "base/time_zone.hpp"
#include "parse/problem.hpp"

namespace colwire::parse {

struct Settings {
  TimeZone zone{};  ///< For times that have no offset and whose type has no zone.
  char csv_delimiter = ',';
  bool decimal_comma = false;
  std::optional<bool> day_first{};

  /// Refuses what would have been inferred as another type: `007` for a number, or `1` for a Bool.
  bool strict = false;

  Limits limits{};

  /// As in `InputOptions`.
  bool round = false;
  bool truncate_times = false;
  std::optional<std::string> null{};
  std::string thousands{};
  std::string date_format{};
  bool exact = false;

  /// For a float that has no NULL. JSON's `null` is then what was written for a NaN or an infinity.
  bool null_is_nan = false;

  /// A type that was only inferred, or that is one of a Variant's, is no reason to change a value.
  bool rounds() const { return round && !strict; }
  bool cuts_times() const { return (round || truncate_times) && !strict; }

  TimeZone zone_of(const Type& type) const { return type.timezone().empty() ? zone : TimeZone::load(type.timezone()); }
};

/// What the parsers of one thread share: the settings, and the last value that one of them refused.
class Context {
 public:
  explicit Context(Settings initial) : settings(std::move(initial)) {}

  /// These return false, for the parser to pass on.
  bool refuse(const Type& type, std::string_view text, Problem problem = Problem::malformed);
  bool refuse_within(std::string_view member);

  /// The last refusal, in a value of `column`.
  Error error(std::string_view column) const;

  Settings settings;

 private:
  Type type_;
  std::string text_;
  std::string path_;
  Problem problem_ = Problem::none;
};

/// What a message says after the value: the cause.
std::string_view explain(Problem problem);

/// `error`, with the options that would solve `problem`.
Error with_advice(const Error& error, Problem problem, const Settings& settings);

}  // namespace colwire::parse
