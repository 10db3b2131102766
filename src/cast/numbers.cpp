#include "cast/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/calendar.hpp"
#include "base/scalar_text.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"

namespace colwire::casting {
namespace {

constexpr Range shown_days{days_from_civil({0, 1, 1}), days_from_civil({9999, 12, 31})};
constexpr std::int64_t shown_hours = 1000;
constexpr unsigned wide_digits = 38;

Range overlap(Range a, Range b) { return {std::max(a.least, b.least), std::min(a.most, b.most)}; }

/// The ticks of the years 0 to 9999 in UTC, less `margin` days at each end.
Range shown_ticks(const Type& type, int margin) {
  const Wide day = seconds_per_day * power_of_ten(type.scale());
  return {(shown_days.least + margin) * day, (shown_days.most + 1 - margin) * day - 1};
}

/// Whether a value that was cut towards zero must go one step further. `rest` says how much was cut off.
enum class Rest { none, under_half, half_or_more };

bool steps_away_from_zero(const Type& to, bool negative, Rest rest) {
  // A clock shows the second that has begun, also before 1970.
  if (is_in(to, sort::day | sort::instant)) return negative;
  return !is_in(to, sort::times) && rest == Rest::half_or_more;
}

Magnitude magnitude_at(const Column& values, std::size_t row) {
  return Magnitude::from_bytes(bytes_at(values, row), is_signed_integer(values.type().stored_as()));
}

void put_rounded(Numbers& out, std::size_t row, Magnitude cut, Rest rest, const Type& to) {
  if (rest != Rest::none) {
    out.allow_rounding(row);
    if (steps_away_from_zero(to, cut.negative, rest)) cut.multiply_add(1, 1);
  }
  cut.negative &= !cut.is_zero();
  out.put(row, cut);
}

/// From counts of 10^-from_scale to counts of 10^-to_scale.
Column move_point(const Column& values, unsigned from_scale, const Type& to, unsigned to_scale, const Policy& policy) {
  if (fits_in_wide(values.type()) && fits_in_wide(to)) {
    return rescale(values, power_of_ten(to_scale), to, power_of_ten(from_scale), policy);
  }
  Numbers out(values, to, policy);
  for (std::size_t row = 0; row < values.size(); ++row) {
    Magnitude number = magnitude_at(values, row);
    for (unsigned scale = from_scale; scale < to_scale; ++scale) {
      if (!number.multiply_add(10, 0)) fail_to_fit(values, row, to);
    }
    Rest rest = Rest::none;
    for (unsigned scale = from_scale; scale > to_scale; --scale) {
      const std::uint64_t digit = number.divide(10);
      rest = digit >= 5 ? Rest::half_or_more : digit != 0 || rest != Rest::none ? Rest::under_half : Rest::none;
    }
    put_rounded(out, row, number, rest, to);
  }
  return out.finish();
}

double float_at(TypeKind kind, const char* values, std::size_t row) {
  if (kind == TypeKind::float64) return load<double>(values + row * sizeof(double));
  if (kind == TypeKind::float32) return load<float>(values + row * sizeof(float));
  return load<BFloat16>(values + row * sizeof(BFloat16)).to_float();
}

void store_float(TypeKind kind, char* values, std::size_t row, double value) {
  if (kind == TypeKind::float64) return void(store(values + row * sizeof(double), value));
  if (kind == TypeKind::float32) return void(store(values + row * sizeof(float), static_cast<float>(value)));
  store(values + row * sizeof(BFloat16), BFloat16::from_float(static_cast<float>(value)));
}

/// Enough for any double without an exponent.
using FloatText = std::array<char, 400>;

/// The fewest digits that give the float again; for a whole number, its very digits.
std::string_view digits_of(double value, TypeKind kind, FloatText& text) {
  constexpr auto fixed = std::chars_format::fixed;
  if (value == std::trunc(value)) return {text.data(), std::to_chars(text.begin(), text.end(), value, fixed, 0).ptr};
  if (kind == TypeKind::float64) return {text.data(), std::to_chars(text.begin(), text.end(), value, fixed).ptr};
  return {text.data(), std::to_chars(text.begin(), text.end(), static_cast<float>(value), fixed).ptr};
}

}  // namespace

Range stored_range(const Type& type) {
  const bool is_signed = is_signed_integer(type.stored_as());
  const std::size_t bits = std::min<std::size_t>(8 * type.width() - (is_signed ? 1 : 0), 127);
  const Wide most = ((Wide{1} << (bits - 1)) - 1) * 2 + 1;
  return {is_signed ? -most - 1 : 0, most};
}

Range shown_range(const Type& type) {
  const Range stored = stored_range(type);
  const auto below = [&](Wide bound) { return overlap(stored, {1 - bound, bound - 1}); };
  switch (type.kind()) {
    case TypeKind::boolean: return {0, 1};
    case TypeKind::decimal: return type.precision() <= wide_digits ? below(power_of_ten(type.precision())) : stored;
    case TypeKind::date32: return shown_days;
    case TypeKind::datetime64: return overlap(stored, shown_ticks(type, 0));
    case TypeKind::time:
    case TypeKind::time64: return below(power_of_ten(type.scale()) * shown_hours * 3600);
    default: return stored;
  }
}

Range surely_shown_range(const Type& type) {
  if (is_enum(type.kind())) return {1, 0};
  return type.kind() == TypeKind::datetime64 ? overlap(stored_range(type), shown_ticks(type, 1)) : shown_range(type);
}

Numbers::Numbers(const Column& source, const Type& to, const Policy& policy)
    : source_(source),
      to_(to),
      policy_(policy),
      width_(to.width()),
      surely_shown_(policy.bounds == Bounds::never ? stored_range(to) : surely_shown_range(to)),
      out_(Buffer::uninitialized(source.size(), width_)) {}

void Numbers::check_closely(std::size_t row, Wide number) const {
  if (!stored_range(to_).contains(number)) fail_to_fit(source_, row, to_);
  const auto narrow = static_cast<std::int64_t>(number);
  if (is_enum(to_.kind()) && to_.enum_label(narrow)) return;
  // On the first and the last day it depends on the zone.
  if (to_.kind() == TypeKind::datetime64 && shown_ticks(to_, -1).contains(number)) {
    const std::int64_t instant = floor_divide(narrow, static_cast<std::int64_t>(power_of_ten(to_.scale())));
    if (shown_days.contains(floor_divide(policy_.zone_of(to_).to_local(instant), seconds_per_day))) return;
  }
  fail_to_fit(source_, row, to_);
}

void Numbers::put(std::size_t row, const Magnitude& number) {
  if (fits_in_wide(to_)) {
    std::array<char, sizeof(Wide)> wide{};
    if (!number.to_bytes(wide.data(), wide.size(), true)) fail_to_fit(source_, row, to_);
    return put(row, load<Wide>(wide.data()));
  }
  Magnitude::DigitBuffer digits;
  const bool bounded = to_.kind() == TypeKind::decimal && policy_.bounds != Bounds::never;
  if (!number.to_bytes(out_.data() + row * width_, width_, is_signed_integer(to_.stored_as())) ||
      (bounded && number.digits(digits).size() > to_.precision())) {
    fail_to_fit(source_, row, to_);
  }
}

void Numbers::allow_rounding(std::size_t row) const {
  const bool has_neighbours = to_.kind() != TypeKind::boolean && !is_enum(to_.kind());
  if (!has_neighbours) fail_to_fit(source_, row, to_);
  if (!policy_.round) fail_inexact(source_, row, to_);
}

Column Numbers::finish() { return make_fixed(to_, std::move(out_)); }

Column rescale(const Column& values, Wide from_step, const Type& to, Wide to_step, const Policy& policy) {
  const bool takes_all = surely_shown_range(to) == stored_range(to);
  if (from_step == to_step && values.type().stored_as() == to.stored_as() && takes_all) {
    return with_type(values, to, {});
  }
  Numbers out(values, to, policy);
  if (from_step == to_step) {
    for_each_number(values, [&](std::size_t row, Wide number) { out.put(row, number); });
  } else if (from_step > to_step) {
    for_each_number(values, [&, factor = from_step / to_step](std::size_t row, Wide number) {
      if (__builtin_mul_overflow(number, factor, &number)) fail_to_fit(values, row, to);
      out.put(row, number);
    });
  } else {
    for_each_number(values, [&, divisor = to_step / from_step](std::size_t row, Wide number) {
      // Dividing 64 bits is several times faster.
      const auto narrow = static_cast<std::int64_t>(number);
      Wide whole =
          narrow == number && divisor <= INT64_MAX ? narrow / static_cast<std::int64_t>(divisor) : number / divisor;
      if (const Wide lost = (number - whole * divisor) * (number < 0 ? -1 : 1); lost != 0) {
        out.allow_rounding(row);
        const Rest rest = lost >= divisor - lost ? Rest::half_or_more : Rest::under_half;
        if (steps_away_from_zero(to, number < 0, rest)) whole += number < 0 ? -1 : 1;
      }
      out.put(row, whole);
    });
  }
  return out.finish();
}

/// An integer is what a date, time, Enum or address stores: days, ticks and so on.
Column same_count(const Column& values, const Type& to, const Policy& policy) {
  return move_point(values, 0, to, 0, policy);
}

/// The point stays where it is, so a Decimal is the seconds of a time.
Column same_amount(const Column& values, const Type& to, const Policy& policy) {
  return move_point(values, values.type().scale(), to, to.scale(), policy);
}

Column to_float(const Column& values, const Type& to, const Policy& policy) {
  const Type& from = values.type();
  const TypeKind kind = to.kind();
  Buffer out = Buffer::uninitialized(values.size(), to.width());
  const auto put = [&](std::size_t row, double value) {
    store_float(kind, out.data(), row, value);
    const double stored = float_at(kind, out.data(), row);
    if (std::isinf(stored) && !std::isinf(value)) fail_to_fit(values, row, to);
    return stored;
  };
  // Few fractions are exactly a float, but a whole number that changes is another number: an id, perhaps.
  const bool must_stay = from.scale() == 0 && !policy.round;
  const auto put_by_digits = [&](std::size_t row) {
    std::array<char, max_scalar_text> buffer{};
    const std::string_view text(buffer.data(), write_decimal(buffer.data(), magnitude_at(values, row), from.scale()));
    double value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    const double stored = put(row, value);
    FloatText digits;
    if (must_stay && digits_of(stored, kind, digits) != text) fail_inexact(values, row, to);
  };

  constexpr Range exact_in_double{-(Wide{1} << 53), Wide{1} << 53};
  constexpr unsigned exact_powers_of_ten = 22;
  if (is_float(from.kind())) {
    const char* const floats = detail::cells_of(values).bytes;
    for (std::size_t row = 0; row < values.size(); ++row) put(row, float_at(from.kind(), floats, row));
  } else if (fits_in_wide(from) && from.scale() <= exact_powers_of_ten) {
    for_each_number(values, [&, unit = static_cast<double>(power_of_ten(from.scale()))](std::size_t row, Wide number) {
      if (!exact_in_double.contains(number)) return put_by_digits(row);
      const double value = static_cast<double>(static_cast<std::int64_t>(number)) / unit;
      if (put(row, value) != value && must_stay) fail_inexact(values, row, to);
    });
  } else {
    for (std::size_t row = 0; row < values.size(); ++row) put_by_digits(row);
  }
  return make_fixed(to, std::move(out));
}

/// Dataframes turn integers into floats to make room for NaN, and decimals into floats for want of a type. The
/// shortest digits that give the float are the number that was meant.
Column from_float(const Column& values, const Type& to, const Policy& policy) {
  constexpr unsigned sure_digits = 15;  // Two numbers of this many digits never give the same double.
  constexpr auto sure_bound = static_cast<double>(power_of_ten(sure_digits));
  const TypeKind kind = values.type().kind();
  const unsigned scale = to.scale();
  const bool has_short_way = fits_in_wide(to) && scale <= sure_digits && (kind == TypeKind::float64 || scale == 0);
  const double unit = has_short_way ? static_cast<double>(power_of_ten(scale)) : 1;
  const char* const floats = detail::cells_of(values).bytes;

  Numbers out(values, to, policy);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double value = float_at(kind, floats, row);
    if (const double count = std::nearbyint(value * unit);
        has_short_way && std::abs(count) < sure_bound && count / unit == value) {
      out.put(row, Wide{static_cast<std::int64_t>(count)});
      continue;
    }
    FloatText buffer;
    const std::string_view text = digits_of(value, kind, buffer);
    const std::size_t kept = std::min(text.size(), std::min(text.find('.'), text.size()) + 1 + scale);
    const std::optional<Magnitude> cut = Magnitude::parse(text.substr(0, kept), scale);
    if (!cut) fail_to_fit(values, row, to);
    const Rest rest = kept == text.size() ? Rest::none : text[kept] >= '5' ? Rest::half_or_more : Rest::under_half;
    put_rounded(out, row, *cut, rest, to);
  }
  return out.finish();
}

}  // namespace colwire::casting
