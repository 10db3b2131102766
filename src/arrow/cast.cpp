#include "arrow/cast.hpp"

#include <colwire/builder.hpp>

#include <array>
#include <charconv>
#include <cmath>

#include "base/fail.hpp"
#include "base/magnitude.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "columns/convert.hpp"
#include "print/printer.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire::arrow {
namespace {

__extension__ using Wide = __int128;

constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t hour = 3600 * second;

constexpr Wide power_of_ten(unsigned exponent) { return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1); }

[[noreturn]] void fail_to_fit(const Column& values, std::size_t row, const Type& to) {
  const print::PrinterPtr printer = print::make_printer(values.slice(row, 1), {.style = print::Style::quoted});
  fail(ErrorCode::type_mismatch, "{} does not fit in {}", printer->next(1)[0].view(), excerpt(to.name()));
}

bool fits_in_wide(const Type& type) {
  return is_integer(type.stored_as()) && type.width() <= (is_signed_integer(type.stored_as()) ? 16 : 8);
}

/// Calls `visit` with a zero of the integer that `type` is stored as. @pre `fits_in_wide(type)`.
template <typename Visit>
void with_integer(const Type& type, Visit&& visit) {
  if (type.width() == sizeof(Wide)) return visit(Wide{});
  Indexes(nullptr, 0, type.width()).visit([&]<typename Unsigned>(std::span<const Unsigned>) {
    is_signed_integer(type.stored_as()) ? visit(std::make_signed_t<Unsigned>{}) : visit(Unsigned{});
  });
}

/// The largest magnitude that a type allows, if that is less than its integer holds, or else 0.
Wide largest_of(const Type& type) {
  if (type.kind() == TypeKind::decimal) return power_of_ten(type.precision()) - 1;
  if (type.kind() == TypeKind::time || type.kind() == TypeKind::time64) {
    return Wide{1000} * hour / tick_of(type)->nanoseconds - 1;
  }
  return 0;
}

/// From integers that count steps of `from_step` to ones that count steps of `to_step`. One divides the other.
Column rescale(const Column& values, Wide from_step, const Type& to, Wide to_step, bool any_stored) {
  const Wide factor = std::max<Wide>(from_step / to_step, 1);
  const Wide divisor = std::max<Wide>(to_step / from_step, 1);
  const Wide largest = any_stored ? 0 : largest_of(to);
  Buffer out = Buffer::uninitialized(values.size(), to.width());

  // In batches, so that each integer type needs a loop in and a loop out rather than one for every other type.
  std::array<Wide, 256> batch{};
  for (std::size_t first = 0; first < values.size(); first += batch.size()) {
    const std::size_t count = std::min(batch.size(), values.size() - first);
    with_integer(values.type(), [&]<typename From>(From) {
      const char* in = values.bytes().data() + first * sizeof(From);
      for (std::size_t i = 0; i < count; ++i) batch[i] = +load<From>(in + i * sizeof(From));
    });
    for (std::size_t i = 0; i < count && (factor != divisor || largest != 0); ++i) {
      Wide& value = batch[i];
      const bool exact = divisor == 1 ? !__builtin_mul_overflow(value, factor, &value) : value % divisor == 0;
      if (divisor != 1) value /= divisor;
      if (!exact || (largest != 0 && (value > largest || value < -largest))) fail_to_fit(values, first + i, to);
    }
    with_integer(to, [&]<typename To>(To) {
      char* at = out.data() + first * sizeof(To);
      for (std::size_t i = 0; i < count; ++i) {
        if (static_cast<To>(batch[i]) != batch[i]) fail_to_fit(values, first + i, to);
        at = store(at, static_cast<To>(batch[i]));
      }
    });
  }
  return make_fixed(to, std::move(out));
}

bool is_amount(const Type& type) { return is_integer(type.kind()) || type.kind() == TypeKind::decimal; }

/// Dataframes turn integers into floats to make room for NaN, and decimals into floats for want of a type. The
/// shortest digits that give the float are the number that was meant.
Column from_floats(const Column& values, const Type& to) {
  const Column doubles = cast(values, types::plain(TypeKind::float64));
  Buffer out;
  for (const double& value : doubles.values<double>()) {
    std::array<char, 400> text{};
    const auto written =
        values.type().kind() == TypeKind::float64 || value == std::trunc(value)
            ? std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed)
            : std::to_chars(text.begin(), text.end(), static_cast<float>(value), std::chars_format::fixed);
    const std::optional<Magnitude> number = Magnitude::parse({text.data(), written.ptr}, to.scale());
    Magnitude::DigitBuffer digits;
    if (!number || !number->to_bytes(out.extend(to.width()), to.width(), is_signed_integer(to.stored_as())) ||
        (to.kind() == TypeKind::decimal && number->digits(digits).size() > to.precision())) {
      fail_to_fit(doubles, &value - doubles.values<double>().data(), to);
    }
  }
  return make_fixed(to, std::move(out));
}

/// Arrow's UUID is in network order, and ClickHouse's is two little-endian halves.
Column uuids_from_bytes(const Column& values, const Type& to) {
  return make_fixed(to, pack_indexes(2 * values.size(), 8, [bytes = values.bytes().data()](std::size_t half) {
                      return __builtin_bswap64(load<std::uint64_t>(bytes + 8 * half));
                    }));
}

/// Printed decimals, even those with more digits than their precision, which a parser would refuse.
std::optional<Column> stored_decimals(const Column& texts, const Type& to) {
  Buffer out = Buffer::uninitialized(texts.size(), to.width());
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const std::optional<Magnitude> number = Magnitude::parse(bytes_at(texts, row), to.scale());
    if (!number || !number->to_bytes(out.data() + row * to.width(), to.width(), true)) return std::nullopt;
  }
  return make_fixed(to, std::move(out));
}

Column value_by_value(const Column& values, const Type& to) {
  const Type& from = values.type();
  const bool raw = to.layout() == Layout::string || to.kind() == TypeKind::fixed_string || is_enum(to.kind());
  if (from.kind() == TypeKind::string && !raw) {
    BlockBuilder builder{Schema({{"", to}})};
    ColumnBuilder parsed = builder.column(std::size_t{0});
    for (std::size_t row = 0; row < values.size(); ++row) parsed.append_text(bytes_at(values, row));
    return builder.finish().column(std::size_t{0});
  }
  Builder builder(to);
  for (std::size_t row = 0; row < values.size(); ++row) {
    to.layout() == Layout::fixed ? convert_scalar(from, bytes_at(values, row), to, builder.extend_fixed())
                                 : append_value(builder, values.at(row));
  }
  return builder.finish();
}

}  // namespace

std::optional<Tick> tick_of(const Type& type) {
  static constexpr std::array<std::int64_t, 8> intervals{1,           1000, 1'000'000, second,
                                                         60 * second, hour, 24 * hour, 168 * hour};
  const auto fraction = [&] { return static_cast<std::int64_t>(second / power_of_ten(type.scale())); };
  switch (type.kind()) {
    case TypeKind::date:
    case TypeKind::date32: return Tick{true, 24 * hour};
    case TypeKind::datetime:
    case TypeKind::datetime64: return Tick{true, fraction()};
    case TypeKind::time:
    case TypeKind::time64: return Tick{false, fraction()};
    case TypeKind::interval:
      if (type.node().interval_unit < intervals.size()) return Tick{false, intervals[type.node().interval_unit]};
      return std::nullopt;
    default: return std::nullopt;
  }
}

Column cast(const Column& values, const Type& to, bool any_stored) {
  const Type& from = values.type();
  if (from == to) return values;
  if (from.kind() == TypeKind::string && to.kind() == TypeKind::string) return with_type(values, to, {});
  if (const auto a = tick_of(from), b = tick_of(to); a && b && a->instant == b->instant) {
    const bool same = a->nanoseconds == b->nanoseconds && from.stored_as() == to.stored_as();
    if (same && (any_stored || largest_of(to) == 0)) return with_type(values, to, {});
    return rescale(values, a->nanoseconds, to, b->nanoseconds, any_stored);
  }
  if (is_amount(from) && is_amount(to) && fits_in_wide(from) && fits_in_wide(to)) {
    return rescale(values, power_of_ten(to.scale()), to, power_of_ten(from.scale()), any_stored);
  }
  if (is_float(from.kind()) && is_amount(to)) return from_floats(values, to);
  if (from.kind() == TypeKind::fixed_string && from.width() == to.width() && to.width() >= 16) {
    if (to.kind() == TypeKind::uuid) return uuids_from_bytes(values, to);
    if (to.kind() == TypeKind::ipv6 || is_integer(to.kind())) return with_type(values, to, {});
  }
  if (any_stored && from.kind() == TypeKind::string && to.kind() == TypeKind::decimal) {
    if (std::optional<Column> decimals = stored_decimals(values, to)) return *std::move(decimals);
  }
  return value_by_value(values, to);
}

}  // namespace colwire::arrow
