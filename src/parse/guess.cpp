#include "parse/guess.hpp"

#include <algorithm>
#include <numeric>

#include "base/calendar.hpp"
#include "parse/parser.hpp"
#include "parse/plain.hpp"
#include "parse/scalars.hpp"
#include "parse/spelling.hpp"
#include "types/make_type.hpp"

namespace colwire::parse {
namespace {

/// What has been seen, one bit each.
namespace saw {

enum : std::uint32_t {
  null = 1U << 0,
  boolean = 1U << 1,
  text = 1U << 2,

  negative = 1U << 3,
  integer = 1U << 4,       // A Float64 holds it exactly.
  long_integer = 1U << 5,  // It needs an Int64.
  uint64 = 1U << 6,
  int128 = 1U << 7,
  int256 = 1U << 8,
  uint256 = 1U << 9,
  real = 1U << 10,
  comma_in_number = 1U << 11,

  date = 1U << 12,
  time = 1U << 13,
  fraction = 1U << 14,
  beyond_date = 1U << 15,
  beyond_datetime = 1U << 16,
  beyond_nanoseconds = 1U << 17,
  day_first = 1U << 18,
  month_first = 1U << 19,
  day_or_month = 1U << 20,
  short_year = 1U << 21,
  no_such_time = 1U << 22,

  array = 1U << 23,
  tuple = 1U << 24,
  map = 1U << 25,
  object = 1U << 26,
  wide_object = 1U << 27,  // Its keys are data rather than names.
  json = 1U << 28,         // The values are JSON's, which a String takes whatever they are.
  blank = 1U << 29,
  point_in_number = 1U << 30,

  integers = negative | integer | long_integer | uint64 | int128 | int256 | uint256,
  times = date | time | fraction | beyond_date | beyond_datetime | beyond_nanoseconds | day_first | month_first,
  composites = array | tuple | map | object,
  no_value = null | json | blank,
};

}  // namespace saw

constexpr std::size_t most_tuple_names = 256;

const Type& plain(TypeKind kind) { return types::plain(kind); }

std::uint32_t classify_integer(const Magnitude& value) {
  std::array<char, 32> bytes{};
  const auto fits = [&](std::size_t width, bool is_signed) { return value.to_bytes(bytes.data(), width, is_signed); };
  const std::uint32_t sign = value.negative ? saw::negative : std::uint32_t{0};
  if (fits(8, false)) return saw::uint64;
  if (fits(16, true)) return saw::int128 | sign;
  if (fits(32, true)) return saw::int256 | sign;
  return fits(32, false) ? saw::uint256 : saw::text;
}

}  // namespace

void Guess::add(const Token& token) {
  Buffer scratch;
  if (!token.has_value()) {
    seen_ |= saw::null;
  } else if (token.form == Form::string) {
    seen_ |= classify_time(token.unescaped(scratch), /*in_field=*/false);
  } else if (token.is_field()) {
    add_field(token.escapes == Escapes::tsv ? token.text : token.unescaped(scratch), token.form == Form::field);
  } else {
    if (token.form == Form::json) seen_ |= saw::json;
    Scanner in(token.text, token.form, context_->settings.limits.max_depth);
    if (!add_next(in)) seen_ |= saw::composites;  // Of no one type. Whatever parses it will say what is wrong.
  }
}

void Guess::clear() {
  seen_ = 0;
  parts_.clear();
  names_.truncate(0);
}

void Guess::add_field(std::string_view text, bool may_be_number) {
  if (purpose_ == For::column) {
    text = trimmed(text);
    if (is_blank({text, Form::field})) return void(seen_ |= saw::blank);
  }
  if (text.starts_with('[') || text.starts_with('(') || text.starts_with('{')) {
    Scanner in(text, Form::literal, context_->settings.limits.max_depth);
    if (!add_next(in) || !in.at_end()) seen_ |= saw::text;
    return;
  }
  const std::uint32_t kind = classify_field_number(text, /*in_quotes=*/!may_be_number);
  seen_ |= kind == saw::text ? classify_time(text, /*in_field=*/purpose_ == For::column) : kind;
}

bool Guess::add_next(Scanner& in) {
  const bool json = in.syntax() == Form::json;
  if (json) seen_ |= saw::json;
  const char first = in.peek();
  if (first == '[') {
    seen_ |= saw::array;
    part(0);
    return in.list('[', ']', [&] { return part(0).add_next(in); });
  }
  if (first == '(' && !json) {
    const std::size_t known = (seen_ & saw::tuple) != 0 ? parts_.size() : 0;
    std::size_t count = 0;
    seen_ |= saw::tuple;
    return in.list('(', ')', [&] { return count < most_tuple_names && part(count++).add_next(in); }) && count > 1 &&
           (known == 0 || known == count);
  }
  if (first == '{' && !json) {
    seen_ |= saw::map;
    part(1);
    // A JSON document in a field stays text: as a Map it would be written back in another syntax.
    return in.list('{', '}',
                   [&] { return in.peek() != '"' && part(0).add_next(in) && in.accept(':') && part(1).add_next(in); });
  }
  if (first == '{' && purpose_ != For::document) return add_members(in);

  Token token;
  if (!in.value(token) || first == '(') return false;
  if (first == '{') {
    seen_ |= saw::object;
  } else if (token.form == in.syntax()) {
    const std::uint32_t kind = classify_number(token.text);
    seen_ |= kind;
    return json || kind != saw::text;
  } else {
    add(token);
  }
  return true;
}

bool Guess::add_members(Scanner& in) {
  seen_ |= saw::object;
  Buffer scratch;
  return in.list('{', '}', [&] {
    Token token;
    if (!in.key(token)) return false;
    const std::string_view name = token.unescaped(scratch);
    const std::size_t index = names_.find(name);
    if (index == most_tuple_names || name.empty()) {
      seen_ |= saw::wide_object;
      return in.value(token);
    }
    if (index == names_.size()) names_.add(name);
    return part(index).add_next(in);
  });
}

Guess& Guess::part(std::size_t index) {
  while (parts_.size() <= index) parts_.emplace_back(purpose_, *context_, finds_times_);
  return parts_[index];
}

/// Quotes make a number a text, unless a separator in it may be why it has them.
std::uint32_t Guess::classify_field_number(std::string_view text, bool in_quotes) const {
  std::string_view number = text;
  NumberBuffer buffer;
  if (has_local_numbers(context_->settings) && to_plain_number(number, context_->settings, buffer) != Problem::none) {
    const bool is_number = has_comma_in_number(text) || (!in_quotes && classify_number(text) != saw::text);
    return is_number ? saw::point_in_number : saw::text;
  }
  const std::uint32_t kind = in_quotes && number == text ? saw::text : classify_number(number);
  return kind == saw::text && has_comma_in_number(text) ? saw::comma_in_number : kind;
}

std::uint32_t Guess::classify_number(std::string_view text) const {
  if (std::int64_t value = 0; read_plain_integer(text, value) && text != "-0") {
    constexpr std::int64_t exact_in_float = std::int64_t{1} << 53;
    const std::uint32_t size = value < -exact_in_float || value > exact_in_float ? saw::long_integer : saw::integer;
    return value < 0 ? size | saw::negative : size;
  }
  if (PlainNumber number; read_plain_number(text, number) && number.scale != 0) return saw::real;
  if (bool truth = false; read_bool(text, /*strict=*/true, truth)) return saw::boolean;
  if (has_leading_zero(text)) return saw::text;
  if (text != "-0" && text.find_first_not_of("+-0123456789") == std::string_view::npos) {
    Magnitude value;
    if (read_exact(text, 0, value) != Problem::none) return saw::text;
    return text.starts_with('+') ? saw::integer : classify_integer(value);
  }
  double value = 0;
  return read_float(text, value) == Problem::none ? saw::real : saw::text;
}

/// Only fields are doubted: a string says that it is text.
std::uint32_t Guess::classify_time(std::string_view text, bool in_field) const {
  constexpr std::ptrdiff_t fewest_digits = 3;  // As in 1-Jan-24.
  constexpr std::size_t longest = 64;
  if (!finds_times_ || text.size() > longest) return saw::text;
  Moment moment;
  const Problem problem = read_moment_as_set(text, context_->settings, moment);
  if (problem == Problem::malformed || moment.finer_than_nanoseconds) return saw::text;
  const auto digits = std::ranges::count_if(text, is_digit);
  if (digits < fewest_digits || digits == std::ssize(text)) return saw::text;
  if (in_field && problem == Problem::day_or_month) return saw::day_or_month;
  if (in_field && problem == Problem::short_year) return saw::short_year;
  if (in_field && problem == Problem::no_such_time) return saw::no_such_time;
  if (problem != Problem::none) return saw::text;
  if (!in_field && moment.day_first && !context_->settings.day_first) return saw::text;  // As 01/02/2024 is.

  std::uint32_t kinds = moment.has_time ? saw::time : saw::date;
  if (moment.has_fraction) kinds |= saw::fraction;
  if (moment.day_first) kinds |= *moment.day_first ? saw::day_first : saw::month_first;
  if (!std::in_range<std::uint16_t>(floor_divide(moment.local, seconds_per_day))) kinds |= saw::beyond_date;
  std::int64_t nanoseconds = 0;
  const Problem in_zone = to_ticks(moment, context_->settings.zone, 9, nanoseconds);
  if (in_zone == Problem::skipped_time) return purpose_ == For::column ? kinds : saw::text;
  if (in_zone != Problem::none) return kinds | saw::beyond_datetime | saw::beyond_nanoseconds;
  return std::in_range<std::uint32_t>(floor_divide(nanoseconds, 1'000'000'000)) ? kinds : kinds | saw::beyond_datetime;
}

bool Guess::has_values() const { return (seen_ & ~saw::no_value) != 0; }
bool Guess::only(std::uint32_t kinds) const { return has_values() && (seen_ & ~(kinds | saw::no_value)) == 0; }

std::optional<bool> Guess::day_first() const {
  const std::uint32_t orders = seen_ & (saw::day_first | saw::month_first);
  if (orders == 0 || orders == (saw::day_first | saw::month_first)) return std::nullopt;
  return orders == saw::day_first;
}

Problem Guess::doubt() const {
  if (only(saw::integers | saw::real | saw::comma_in_number | saw::point_in_number)) {
    if ((seen_ & saw::point_in_number) != 0) return Problem::point_in_number;
    if ((seen_ & saw::comma_in_number) != 0) return Problem::comma_in_number;
  }
  if (!only(saw::times | saw::day_or_month | saw::short_year | saw::no_such_time)) return Problem::none;
  if ((seen_ & saw::short_year) != 0 && (seen_ & saw::no_such_time) == 0) return Problem::short_year;
  if ((seen_ & saw::day_or_month) != 0) return Problem::day_or_month;
  return Problem::none;
}

/// Null if no scalar type holds all the values as what they are.
const Type* Guess::scalar_type() const {
  const auto any = [this](std::uint32_t kinds) { return (seen_ & kinds) != 0; };
  if (only(saw::boolean)) return &plain(TypeKind::boolean);
  if (only(saw::negative | saw::integer | saw::long_integer)) return &plain(TypeKind::int64);
  if (only(saw::negative | saw::integer | saw::real)) return &plain(TypeKind::float64);
  if (only(saw::integers)) {
    if (any(saw::uint256)) return any(saw::negative) ? nullptr : &plain(TypeKind::uint256);
    if (any(saw::int256)) return &plain(TypeKind::int256);
    if (any(saw::int128)) return &plain(TypeKind::int128);
    if (!any(saw::negative)) return &plain(TypeKind::uint64);
    return purpose_ == For::column ? &plain(TypeKind::int128) : nullptr;
  }
  if (only(saw::times)) {
    static const Type microseconds = types::datetime64(6);
    static const Type nanoseconds = types::datetime64(9);
    if (!any(saw::time | saw::beyond_date)) return &plain(TypeKind::date);
    if (!any(saw::time) && purpose_ == For::column) return &plain(TypeKind::date32);
    if (!any(saw::fraction | saw::beyond_datetime)) return &plain(TypeKind::datetime);
    if (!any(saw::beyond_nanoseconds)) return &nanoseconds;
    if (purpose_ == For::column) return &microseconds;
  }
  return !has_values() || only(saw::text | saw::times) ? &plain(TypeKind::string) : nullptr;
}

std::optional<Type> Guess::composite_type(const Type& object) const {
  const auto inner = [&](std::size_t index) { return parts_[index].inner_type(object); };
  if (only(saw::array)) return types::array(inner(0));
  if (only(saw::map)) {
    const Type* const key = parts_[0].scalar_type();
    if (key == nullptr || (parts_[0].seen_ & saw::null) != 0) return std::nullopt;
    return types::map(*key, inner(1));
  }
  if (only(saw::object | saw::wide_object)) {
    if (purpose_ == For::document) return object;
    if (names_.empty() || (seen_ & saw::wide_object) != 0) return types::json();
  } else if (!only(saw::tuple)) {
    return std::nullopt;
  }
  std::vector<std::size_t> order(parts_.size());
  std::iota(order.begin(), order.end(), 0);
  if (!names_.empty()) std::ranges::sort(order, {}, [this](std::size_t i) { return names_[i]; });
  std::vector<Type> elements;
  std::vector<std::string> names;
  for (const std::size_t i : order) {
    elements.push_back(inner(i));
    if (!names_.empty()) names.emplace_back(names_[i]);
  }
  return types::tuple(std::move(elements), std::move(names));
}

Type Guess::inner_type(const Type& object) const {
  const bool had_null = (seen_ & saw::null) != 0;
  if (const Type* scalar = scalar_type())
    return had_null || purpose_ != For::dynamic ? types::nullable(*scalar) : *scalar;
  if (const std::optional<Type> composite = composite_type(object)) {
    return had_null && composite->kind() == TypeKind::json ? types::nullable(*composite) : *composite;
  }
  return types::dynamic();
}

Type Guess::type(const Type& object) const {
  const Type* scalar = scalar_type();
  // Brackets with nothing in them say too little about a field.
  const bool hollow = (seen_ & saw::json) == 0 && purpose_ == For::dynamic && !parts_.empty() &&
                      std::ranges::none_of(parts_, &Guess::has_values);
  if (scalar == nullptr && !hollow) {
    if (const std::optional<Type> composite = composite_type(object)) return *composite;
  }
  if (scalar == nullptr) scalar = &plain(TypeKind::string);
  return purpose_ == For::column ? types::nullable(*scalar) : *scalar;
}

}  // namespace colwire::parse
