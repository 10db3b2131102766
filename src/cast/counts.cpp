// Which columns a C++ integer, enum, decimal or time is written to and read from, and by what factor. The factor only
// saves time: `cast` would give the same values, and gets all that the factor does not cover.

#include <colwire/detail/access.hpp>
#include <colwire/detail/slot.hpp>

#include <algorithm>

#include "base/fail.hpp"
#include "cast/numbers.hpp"
#include "cast/rules.hpp"
#include "cast/times.hpp"
#include "types/make_type.hpp"

namespace colwire::detail {
namespace {

using casting::is_in;
using casting::Range;
namespace sort = casting::sort;

/// Counts of one type are `factor / divisor` times as many in another. One of the two is 1, and the other is 0 if it
/// has more than 64 bits.
struct Ratio {
  std::int64_t factor = 1;
  std::int64_t divisor = 1;
};

/// @pre Both are decimals, or times of one sort.
Ratio ratio_between(const Type& from, const Type& to) {
  if (from.kind() != TypeKind::decimal) {
    const std::int64_t from_step = casting::step_of(from);
    const std::int64_t to_step = casting::step_of(to);
    return from_step >= to_step ? Ratio{.factor = from_step / to_step} : Ratio{.divisor = to_step / from_step};
  }
  const auto power = [](unsigned digits) {
    return exactly<std::int64_t>(casting::power_of_ten(std::min(digits, 19U))).value_or(0);
  };
  return from.scale() <= to.scale() ? Ratio{.factor = power(to.scale() - from.scale())}
                                    : Ratio{.divisor = power(from.scale() - to.scale())};
}

/// @pre `unit` is a decimal or a time.
void require_same_sort(const Type& type, const Type& unit) {
  const auto require = [&](casting::Sorts sorts, std::string_view name) {
    if (is_in(unit, sorts) && !is_in(type, sorts)) fail_mismatch(type, name);
  };
  require(sort::decimal, "a Decimal");
  require(sort::day, "a Date or Date32");
  require(sort::instant, "a DateTime or DateTime64");
  require(sort::duration, "a Time, a Time64 or an Interval of up to weeks");
  require(sort::months, "an Interval of months, quarters or years");
}

/// Whether the type `integer` stands for the numbers that `type` stores, such as days or ticks.
bool is_stored_number(const Type& integer, const Type& type, Match match) {
  if (type.stored_as() != integer.kind() || match == Match::closest) return false;
  // A member `int price = 5` would mean 0.05 here, but 5 to `cast`.
  if (match == Match::member && type.kind() == TypeKind::decimal && type.scale() != 0) {
    fail(ErrorCode::type_mismatch, "an integer does not tell the scale of {}; use a colwire::Decimal<{}, {}>",
         excerpt(type.name()), type.precision(), type.scale());
  }
  return true;
}

/// Whether every integer that `inner` can store is one of the integer type `outer`.
bool holds_all_of(const Type& outer, const Type& inner) {
  if (outer.kind() == TypeKind::boolean) return inner.kind() == TypeKind::boolean;
  const bool is_signed = is_signed_integer(outer.kind());
  if (is_signed == is_signed_integer(inner.stored_as())) return inner.width() <= outer.width();
  return is_signed && inner.width() < outer.width();
}

bool holds_items_of(const Type& outer, const Type& inner) {
  const Range range = casting::shown_range(outer);
  const std::span<const EnumItem> items = inner.enum_items();
  return !items.empty() && range.contains(items.front().value) && range.contains(items.back().value);
}

bool takes_numbers(const Type& type, Match match) {
  return is_in(type, sort::integer) || (is_enum(type.kind()) && match != Match::closest);
}

[[noreturn]] void fail_integer(const Type& type, const Type& integer, std::string_view others) {
  fail_mismatch(type, fmt::format("a type stored as {}, or {}", integer.name(), others));
}

Scaling into_enum(std::span<const EnumItem> items, bool stored_alike) {
  Scaling scaling{.least = items.front().value, .most = items.back().value};
  const std::size_t span = items.back().value - items.front().value + 1;
  scaling.keeps_bytes = stored_alike && span == items.size();
  if (span == items.size()) return scaling;
  scaling.gaps.assign(span, 1);
  for (const EnumItem& item : items) scaling.gaps[item.value - items.front().value] = 0;
  return scaling;
}

Scaling scaling_by(Ratio ratio, const Type& unit, const Type& to) {
  const bool stored_alike = unit.stored_as() == to.stored_as() && unit.kind() != TypeKind::boolean;
  if (is_enum(to.kind())) return into_enum(to.enum_items(), stored_alike);
  if (ratio.factor == 0 || ratio.divisor == 0) return {};
  const Range range = casting::surely_shown_range(to);
  if (ratio.divisor != 1) {
    // A negative count is left to `cast`, which knows the way that each sort rounds.
    const std::int64_t bias = to.kind() == TypeKind::decimal ? ratio.divisor / 2 : 0;
    const Wide most = std::min(range.most, Wide{(INT64_MAX - bias) / ratio.divisor}) * ratio.divisor;
    return {.least = 0, .most = most, .divisor = ratio.divisor, .bias = bias};
  }
  return {.keeps_bytes = stored_alike && ratio.factor == 1,
          .covers_all = to.kind() != TypeKind::decimal && range == casting::stored_range(to),
          .least = range.least / ratio.factor,
          .most = range.most / ratio.factor,
          .factor = ratio.factor};
}

}  // namespace

Scaling Slot::scaling_from(const Type& unit) const {
  const Type& to = type();
  if (is_in(unit, sort::integer)) {
    const bool fits = takes_numbers(to, match_) && (match_ != Match::closest || holds_all_of(to, unit));
    if (!fits && !is_stored_number(unit, to, match_)) fail_integer(to, unit, "another integer");
    return scaling_by({}, unit, to);
  }
  require_same_sort(to, unit);
  const Ratio ratio = ratio_between(unit, to);
  if (ratio.divisor != 1 && !(options_ && options_->round && match_ != Match::closest)) {
    const Error error(ErrorCode::type_mismatch,
                      fmt::format("expected a type as fine as {}, found {}", unit.name(), excerpt(to.name())));
    throw options_ ? error.with({is_in(to, sort::times) ? "to cut the values" : "to round the values", "round"})
                   : error;
  }
  return scaling_by(ratio, unit, to);
}

std::int64_t widening_factor(const Type& type, const Type& unit, Match match, bool is_cpp_enum) {
  if (is_in(unit, sort::integer)) {
    const bool fits =
        takes_numbers(type, match) && (holds_all_of(unit, type) || (is_cpp_enum && holds_items_of(unit, type)));
    if (!fits && !is_stored_number(unit, type, match)) fail_integer(type, unit, "a narrower integer");
    return 1;
  }
  require_same_sort(type, unit);
  const Ratio ratio = ratio_between(type, unit);
  if (ratio.divisor != 1) fail_mismatch(type, "a type no finer than " + unit.name());
  if (type.kind() == TypeKind::decimal && type.precision() - type.scale() > unit.precision() - unit.scale()) {
    fail_mismatch(type, "a type no wider than " + unit.name());
  }
  return ratio.factor;
}

Value from_count(const Value& count, const Type& unit) {
  if (count.type() == unit) return count;
  if (unit.kind() != TypeKind::decimal) return count.to(unit);
  Builder decimal(unit);
  try {
    const Value digits = count.to(types::decimal(unit.precision(), 0));
    decimal.append_bytes(digits.bytes());
  } catch (const Error&) {
    fail(ErrorCode::type_mismatch, "the unscaled number {} does not fit in {}", to_string(count), excerpt(unit.name()));
  }
  return decimal.finish().at(0);
}

void fail_time_out_of_range() { fail(ErrorCode::type_mismatch, "the time is out of the range of its new type"); }
void fail_time_inexact() { fail(ErrorCode::type_mismatch, "the time is more precise than its std::chrono type"); }
void fail_no_such_date() { fail(ErrorCode::invalid_argument, "expected a date that exists"); }

}  // namespace colwire::detail
