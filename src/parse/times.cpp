#include "parse/times.hpp"

#include <array>
#include <clocale>
#include <ctime>
#include <span>

#include "base/ascii.hpp"
#include "base/calendar.hpp"
#include "base/fail.hpp"
#include "parse/plain.hpp"

namespace colwire::parse {
namespace {

constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                  "may",       "june",     "july",     "august",
                                                  "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> weekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                   "friday", "saturday", "sunday"};

/// The parts of a date or time, from left to right.
class Parts {
 public:
  explicit Parts(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  bool at_end() const { return at_ == end_; }
  std::string_view rest() const { return {at_, end_}; }
  char peek() const { return at_end() ? '\0' : *at_; }

  bool accept(char symbol) {
    if (peek() != symbol) return false;
    ++at_;
    return true;
  }

  /// Takes up to `most` digits, and returns how many there were.
  unsigned number(unsigned most, unsigned& value) {
    unsigned digits = 0;
    unsigned sum = 0;
    for (; digits < most && is_digit(peek()); ++digits) sum = sum * 10 + (*at_++ - '0');
    value = sum;
    return digits;
  }

  /// The digits after a point.
  bool fraction(Moment& moment) {
    const unsigned digits = number(finest_scale, moment.nanoseconds);
    moment.nanoseconds *= powers_of_ten[finest_scale - digits];
    for (; is_digit(peek()); ++at_) moment.finer_than_nanoseconds |= *at_ != '0';
    return digits != 0;
  }

  /// Takes `word`, in any letter case and after any one space.
  bool accept_word(std::string_view word) {
    const char* const first = at_ + (peek() == ' ' ? 1 : 0);
    if (!equal_ignoring_case(std::string_view(first, end_).substr(0, word.size()), word)) return false;
    at_ = first + word.size();
    return true;
  }

  /// Takes one of `names` or its first three letters, and returns its number from 1; or else 0.
  unsigned name(std::span<const std::string_view> names) {
    if (end_ - at_ < 3 || !is_letter(*at_)) return 0;
    const std::array start{to_lower(at_[0]), to_lower(at_[1]), to_lower(at_[2])};
    for (unsigned i = 0; i < names.size(); ++i) {
      if (names[i][0] != start[0] || names[i][1] != start[1] || names[i][2] != start[2]) continue;
      if (!accept_word(names[i])) at_ += start.size();
      return i + 1;
    }
    return 0;
  }

  /// What stands between the parts of a date with words.
  bool gap() {
    const bool mark = accept(',') || accept('.') || accept('-') || accept('/');
    return accept(' ') || mark;
  }

 private:
  const char* at_;
  const char* end_;
};

struct Date {
  unsigned year = 0;
  unsigned month = 0;
  unsigned day = 0;
};

Problem read_last_year(Parts& in, Date& date) {
  const unsigned digits = in.number(4, date.year);
  if (digits == 2 && (in.at_end() || in.peek() == ' ')) return Problem::short_year;
  return digits == 4 ? Problem::none : Problem::malformed;
}

/// After `05` of `05/03/2024`.
Problem read_year_last(Parts& in, std::optional<bool> day_first, Date& date, Moment& moment) {
  const char separator = in.peek();
  if (!in.gap()) return Problem::malformed;
  if ((date.month = in.name(months)) != 0) return in.gap() ? read_last_year(in, date) : Problem::malformed;
  if (separator == ' ' || separator == ',' || in.number(2, date.month) == 0 || !in.accept(separator)) {
    return Problem::malformed;
  }
  const Problem problem = read_last_year(in, date);
  if (problem == Problem::short_year && separator == '.') return Problem::malformed;  // More likely a version.
  if (problem != Problem::none) return problem;
  if ((date.day > 12) != (date.month > 12)) moment.day_first = date.day > 12;
  if (!day_first) day_first = separator == '.' ? std::optional(true) : moment.day_first;  // Points go with day first.
  if (!day_first && date.day != date.month && date.day <= 12) return Problem::day_or_month;
  if (day_first == false) std::swap(date.day, date.month);
  return Problem::none;
}

Problem read_date(Parts& in, std::optional<bool> day_first, Date& date, Moment& moment) {
  if (!is_digit(in.peek())) {
    if (in.name(weekdays) != 0 && !in.gap()) return Problem::malformed;
    if ((date.month = in.name(months)) != 0) {
      return in.gap() && in.number(2, date.day) != 0 && in.gap() ? read_last_year(in, date) : Problem::malformed;
    }
  }
  const unsigned digits = in.number(4, date.year);
  if (digits == 1 || digits == 2) {
    date.day = date.year;
    return read_year_last(in, day_first, date, moment);
  }
  const char separator = in.peek();
  const bool good =
      separator == '-' || separator == '/' || separator == '.'
          ? in.accept(separator) && in.number(2, date.month) != 0 && in.accept(separator) && in.number(2, date.day) != 0
          : in.number(2, date.month) == 2 && in.number(2, date.day) == 2;
  return digits == 4 && good ? Problem::none : Problem::malformed;
}

bool read_offset(Parts& in, Moment& moment) {
  if (in.accept_word("z") || in.accept_word("utc") || in.accept_word("gmt")) moment.offset = 0;
  if (in.at_end()) return true;
  const bool west = in.accept_word("-");
  unsigned hours = 0;
  unsigned minutes = 0;
  if ((!west && !in.accept_word("+")) || in.number(2, hours) != 2) return false;
  if ((in.accept(':') || !in.at_end()) && in.number(2, minutes) != 2) return false;
  moment.offset = static_cast<std::int32_t>(hours * 3600 + minutes * 60) * (west ? -1 : 1);
  return hours < 24 && minutes < 60 && in.at_end();
}

Problem read_clock(Parts& in, Moment& moment) {
  unsigned hour = 0;
  unsigned minute = 0;
  unsigned second = 0;
  if (in.number(2, hour) == 0) return Problem::malformed;
  const bool colons = in.accept(':');
  if (in.number(2, minute) != 2) return Problem::malformed;
  if (colons ? in.accept(':') : is_digit(in.peek())) {
    if (in.number(2, second) != 2) return Problem::malformed;
    moment.has_fraction = in.accept('.') || in.accept(',');
    if (moment.has_fraction && !in.fraction(moment)) return Problem::malformed;
  }
  if (!in.at_end()) {
    if (const bool afternoon = in.accept_word("pm"); afternoon || in.accept_word("am")) {
      if (hour == 0 || hour > 12) return Problem::no_such_time;
      hour = hour % 12 + (afternoon ? 12 : 0);
    }
    if (!read_offset(in, moment)) return Problem::malformed;
  }
  moment.has_time = true;
  moment.local = hour * 3600 + minute * 60 + second;
  return hour < 24 && minute < 60 && second < 60 ? Problem::none : Problem::no_such_time;
}

Problem scaled(std::int64_t seconds, const Moment& fraction, unsigned scale, std::int64_t& ticks) {
  const auto tick = static_cast<std::uint32_t>(powers_of_ten[finest_scale - scale]);
  if (fraction.nanoseconds % tick != 0 || fraction.finer_than_nanoseconds) return Problem::inexact;
  const __int128_t wide = __int128_t{seconds} * powers_of_ten[scale] + fraction.nanoseconds / tick;
  ticks = static_cast<std::int64_t>(wide);
  return ticks == wide ? Problem::none : Problem::out_of_range;
}

/// Whatever follows a date: nothing, or a time.
Problem read_after_date(Parts& in, Moment& moment) {
  if (in.at_end()) return Problem::none;
  in.accept(',');
  return in.accept(' ') || in.accept('T') || in.accept('t') ? read_clock(in, moment) : Problem::malformed;
}

Problem add_date(const Date& date, Moment& moment) {
  if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > days_in_month(date.year, date.month)) {
    return Problem::no_such_time;
  }
  moment.local += days_from_civil({date.year, date.month, date.day}) * seconds_per_day;
  return Problem::none;
}

/// Where the first of `format`'s conversions stands that has one of `letters`.
std::size_t find_conversion(std::string_view format, std::string_view letters) {
  std::size_t at = format.find('%');
  while (at != std::string_view::npos && format.substr(at + 1, 1).find_first_of(letters) != 0) {
    at = format.find('%', at + 2);
  }
  return at;
}

/// How many bytes of `text` match, with the English names of months whatever the program's locale.
std::optional<std::size_t> match_format(const std::string& text, const std::string& format, std::tm& parts) {
  static const locale_t english = newlocale(LC_ALL_MASK, "C", nullptr);
  const char* const end = strptime_l(text.c_str(), format.c_str(), &parts, english);
  return end == nullptr ? std::nullopt : std::optional<std::size_t>(end - text.c_str());
}

/// `strptime` has no `%f`, so it is taken out of the format, and its digits out of the text.
bool take_out_fraction(std::string& text, std::string& format, Moment& moment) {
  const std::size_t conversion = find_conversion(format, "f");
  if (conversion == std::string::npos) return true;
  std::tm unused{};
  const std::optional<std::size_t> first = match_format(text, format.substr(0, conversion), unused);
  if (!first) return false;
  Parts in(std::string_view(text).substr(*first));
  moment.has_fraction = in.fraction(moment);
  text.erase(*first, text.size() - *first - in.rest().size());
  format.erase(conversion, 2);
  return moment.has_fraction;
}

Problem read_by_format(std::string text, std::string format, Moment& moment) {
  moment = {.has_time = find_conversion(format, "HIklTRrXc") != std::string::npos};
  std::tm parts{};
  parts.tm_mday = 1;
  if (!take_out_fraction(text, format, moment)) return Problem::malformed;
  const std::optional<std::size_t> size = match_format(text, format, parts);
  if (!size || (moment.has_time && *size != text.size())) return Problem::malformed;
  moment.local = parts.tm_hour * 3600 + parts.tm_min * 60 + parts.tm_sec;
  if (find_conversion(format, "z") != std::string::npos) moment.offset = static_cast<std::int32_t>(parts.tm_gmtoff);
  Parts in(std::string_view(text).substr(*size));
  if (const Problem problem = read_after_date(in, moment); problem != Problem::none) return problem;
  const Date date{.year = static_cast<unsigned>(parts.tm_year + 1900),
                  .month = static_cast<unsigned>(parts.tm_mon + 1),
                  .day = static_cast<unsigned>(parts.tm_mday)};
  if (date.year < 1000) return Problem::short_year;  // `%Y` takes 17 for the year 17.
  return parts.tm_sec < 60 ? add_date(date, moment) : Problem::no_such_time;
}

}  // namespace

void Moment::cut_to(unsigned scale) {
  nanoseconds -= nanoseconds % powers_of_ten[finest_scale - scale];
  finer_than_nanoseconds = false;
}

Problem read_moment(std::string_view text, std::optional<bool> day_first, Moment& moment) {
  Parts in(text);
  Date date;
  moment = {};
  const Problem in_date = read_date(in, day_first, date, moment);
  if (in_date == Problem::malformed) return in_date;
  if (const Problem problem = read_after_date(in, moment); problem != Problem::none) return problem;
  return in_date == Problem::none ? add_date(date, moment) : in_date;
}

Problem read_formatted_moment(std::string_view text, const std::string& format, Moment& moment) {
  const Problem problem = read_by_format(std::string(text), format, moment);
  const bool like_iso = text.size() >= 10 && is_digit(text[0]) && is_digit(text[2]) && text[4] == '-' && text[7] == '-';
  if (problem != Problem::malformed || !like_iso || format.starts_with("%Y-%d")) return problem;
  return read_moment(text, std::nullopt, moment);
}

void check_date_format(std::string_view format) {
  if (find_conversion(format, "YyFDxc") == std::string_view::npos) {
    fail(ErrorCode::invalid_argument, "expected a date format with a year, such as %m/%d/%y, found {}",
         excerpt(format));
  }
  // `strptime` passes over a zone's name and ISO's weeks, and takes `%s` to this machine's zone.
  if (const std::size_t at = find_conversion(format, "ZsGgVEO"); at != std::string_view::npos) {
    fail(ErrorCode::invalid_argument, "a date format cannot have {}", format.substr(at, 2));
  }
}

Problem read_timestamp(std::string_view text, bool any_length, Moment& moment) {
  moment = {.offset = 0, .has_time = true};
  const std::string_view whole = text.substr(0, text.find('.'));
  std::uint64_t count = 0;
  if (!read_digits(whole, count)) return Problem::malformed;
  if (whole.size() == text.size() && (whole.size() == 13 || whole.size() == 16 || whole.size() == 19)) {
    const std::size_t scale = whole.size() - 10;
    moment.local = static_cast<std::int64_t>(count / powers_of_ten[scale]);
    moment.nanoseconds = count % powers_of_ten[scale] * powers_of_ten[finest_scale - scale];
    return Problem::none;
  }
  if (whole.size() > 10 || (whole.size() < 9 && count != 0 && !any_length)) return Problem::malformed;
  moment.local = static_cast<std::int64_t>(count);
  Parts in(text.substr(whole.size()));
  return (!in.accept('.') || in.fraction(moment)) && in.at_end() ? Problem::none : Problem::malformed;
}

Problem to_ticks(const Moment& moment, TimeZone& zone, unsigned scale, std::int64_t& ticks) {
  const std::int64_t instant = moment.offset ? moment.local - *moment.offset : zone.to_instant(moment.local);
  if (!moment.offset && zone.to_local(instant) != moment.local) return Problem::skipped_time;
  return scaled(instant, moment, scale, ticks);
}

Problem read_duration(std::string_view text, unsigned scale, std::int64_t& ticks, bool round) {
  Parts in(text);
  const bool negative = in.accept('-');
  unsigned first = 0;
  if (in.number(9, first) == 0) return Problem::malformed;
  std::int64_t seconds = first;
  if (in.accept(':')) {
    unsigned minute = 0;
    unsigned second = 0;
    if (in.number(2, minute) != 2 || !in.accept(':') || in.number(2, second) != 2) return Problem::malformed;
    if (minute > 59 || second > 59) return Problem::no_such_time;
    seconds = seconds * 3600 + minute * 60 + second;
  }
  Moment fraction;
  if ((in.accept('.') && !in.fraction(fraction)) || !in.at_end()) return Problem::malformed;
  if (round) fraction.cut_to(scale);
  if (const Problem problem = scaled(seconds, fraction, scale, ticks); problem != Problem::none) return problem;
  if (negative) ticks = -ticks;
  return seconds < 1000 * 3600 ? Problem::none : Problem::out_of_range;
}

}  // namespace colwire::parse
