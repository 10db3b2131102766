#include "parse/context.hpp"

#include "base/fail.hpp"

namespace colwire::parse {

bool Context::refuse(const Type& type, std::string_view text, Problem problem) {
  constexpr std::size_t more_than_is_shown = 256;
  type_ = type;
  text_ = text.substr(0, more_than_is_shown);
  path_.clear();
  problem_ = problem;
  return false;
}

bool Context::refuse_within(std::string_view member) {
  path_.insert(0, member).insert(0, 1, '.');
  return false;
}

Error Context::error(std::string_view column) const {
  const std::string type = excerpt(type_.name());
  const std::string path = column.empty() && !path_.empty() ? path_.substr(1) : std::string(column) + path_;
  const std::string reason =
      fmt::format("expected a value of type {}, found {}{}", type, excerpt(text_), explain(problem_));
  const Error error = with_advice({ErrorCode::type_mismatch, reason, {.column = path}}, problem_, settings);
  const bool is_instant = type_.kind() == TypeKind::datetime || type_.kind() == TypeKind::datetime64;
  const bool can_be_cut = is_instant && problem_ == Problem::inexact && !settings.strict;
  return can_be_cut ? error.with({"to cut only times", "truncate_times"}) : error;
}

std::string_view explain(Problem problem) {
  switch (problem) {
    case Problem::none:
    case Problem::malformed: break;
    case Problem::out_of_range: return ", which is out of its range";
    case Problem::inexact: return ", which is more precise than the type";
    case Problem::leading_zero: return ", which would lose its leading zero or plus sign";
    case Problem::comma_in_number: return ", which has a decimal comma or a thousands separator";
    case Problem::point_in_number: return ", which has a thousands separator, or a point for its decimal comma";
    case Problem::no_such_time: return ", which is not a date or time that exists";
    case Problem::skipped_time: return ", which a change of the clocks skips in this time zone";
    case Problem::day_or_month: return ", where the order of day and month is ambiguous";
    case Problem::short_year: return ", a date whose two-digit year is ambiguous";
    case Problem::unknown_key: return ", a key that the type does not have";
    case Problem::repeated_key: return ", a key that appears twice";
    case Problem::no_value: return ", which stands for no value";
  }
  return {};
}

Error with_advice(const Error& error, Problem problem, const Settings& settings) {
  switch (problem) {
    case Problem::inexact: return settings.strict ? error : error.with({"to cut or round it", "round"});
    case Problem::comma_in_number: {
      const Error for_fraction = settings.decimal_comma ? error : error.with({"for a decimal comma", "decimal_comma"});
      return for_fraction.with({"for a thousands separator", "thousands"});
    }
    case Problem::point_in_number: return error.with({"if it separates thousands", "thousands", "."});
    case Problem::skipped_time: return error.with({"if it is a time in another zone", "timezone"});
    case Problem::day_or_month:
      return error.with({"if the day is first", "day_first", "true"})
          .with({"if the month is first", "day_first", "false"});
    case Problem::short_year: return error.with({"to say how it is written, such as %m/%d/%y", "date_format"});
    case Problem::no_value: return error.with({"to take zero or empty for it", "exact", "false"});
    default: return error;
  }
}

}  // namespace colwire::parse
