#include <algorithm>
#include <cmath>

#include "base/calendar.hpp"
#include "base/scalar_text.hpp"
#include "columns/cell.hpp"
#include "print/digits.hpp"
#include "print/families.hpp"
#include "types/kind_table.hpp"

namespace colwire::print {
namespace {

/// For any type of `width` bytes. Up to eight, the longest is a DateTime64(9) in ISO form, with 30 characters.
constexpr std::size_t longest_text(std::size_t width) { return width <= 8 ? 30 : max_scalar_text; }

template <typename Value, typename Write>
[[gnu::flatten]] void write_all(const char* values, Write& write, Texts texts, char* out) {
  for (PaddedView& text : texts) {
    char* const end = write(out, load<Value>(std::exchange(values, values + sizeof(Value))));
    text = {out, static_cast<std::size_t>(end - out)};
    out = end;
  }
}

/// The printer that calls `write(out, value)` for each row, between `quote` marks unless that is NUL.
template <typename Value, typename Write>
PrinterPtr each(const Column& column, Write write, char quote = 0) {
  return printer_from([column, all = cells_of(column).bytes, write, quote, storage = Buffer()](
                          TextStore& store, std::size_t first, std::size_t rows) mutable {
    const char* const values = all + first * sizeof(Value);
    prefetch(values + rows * sizeof(Value), rows * sizeof(Value));
    const Texts texts = store.views(rows);
    char* const start = storage.room(rows * (longest_text(sizeof(Value)) + 2) + max_scalar_text);
    if (quote == 0) {
      write_all<Value>(values, write, texts, start);
    } else {
      const auto quoted = [&write, mark = quote](char* out, const Value& value) {
        return colwire::store(write(colwire::store(out, mark), value), mark);
      };
      write_all<Value>(values, quoted, texts, start);
    }
    return texts;
  });
}

char* write_word(char* out, std::string_view word) { return std::ranges::copy(word, out).out; }

template <typename Integer>
PrinterPtr integers(const Column& column, char quote = 0) {
  return each<Integer>(
      column, [](char* out, Integer value) { return write_integer(out, value); }, quote);
}

/// Integers and decimals of more than 64 bits.
template <std::size_t Width>
PrinterPtr wide_numbers(const Column& column, char quote) {
  using Bytes = std::array<char, Width>;
  const bool is_signed = !is_unsigned_integer(column.type().kind());
  return each<Bytes>(
      column,
      [is_signed, scale = column.type().scale()](char* out, const Bytes& bytes) {
        return write_decimal(out, Magnitude::from_bytes({bytes.data(), Width}, is_signed), scale);
      },
      quote);
}

template <typename Unscaled>
PrinterPtr decimals(const Column& column, char quote) {
  return each<Unscaled>(
      column,
      [scale = column.type().scale()](char* out, Unscaled value) {
        const std::uint64_t magnitude = take_sign(out, value);
        out = write_unsigned(out, magnitude / powers_of_ten[scale]);
        const std::uint64_t fraction = magnitude % powers_of_ten[scale];
        if (fraction == 0) return out;
        *out = '.';
        for (out = write_padded(out + 1, fraction, scale); out[-1] == '0';) --out;
        return out;
      },
      quote);
}

/// No two decimals of up to 15 digits are the same double. So if one that short gives `value`, as prices and
/// measurements do, it is the shortest, and the search for that can be spared.
char* write_double(char* out, double value) {
  constexpr std::int64_t unit = 1'000'000;
  const double magnitude = std::abs(value);
  if (!(magnitude < 1e8)) return write_float(out, value);
  const auto units = static_cast<std::int64_t>(magnitude * unit + 0.25);
  if (static_cast<double>(units) / unit != magnitude) return write_float(out, value);
  *out = '-';
  out = write_short(out + (std::signbit(value) ? 1 : 0), units / unit);
  const std::uint64_t fraction = spread_digits(units % unit) >> 16;
  *out = '.';
  store(out + 1, fraction | ascii_zeros);
  return out + (fraction == 0 ? 0 : 9 - std::countl_zero(fraction) / 8);
}

template <typename Float>
PrinterPtr floats(const Column& column, const Options& options) {
  const bool all_quoted = options.is_json() && options.quote_64bit_floats && std::same_as<Float, double>;
  const auto write = [is_json = options.is_json(), quote = options.quote_denormals, all_quoted](char* out,
                                                                                                Float stored) {
    const auto denormal = [&](double value) {
      if (!quote) return write_word(out, "null");  // Where all are quoted, ClickHouse quotes this too.
      return all_quoted ? write_double(out, value) : write_word(write_double(write_word(out, "\""), value), "\"");
    };
    if constexpr (std::same_as<Float, double>) {
      return is_json && !std::isfinite(stored) ? denormal(stored) : write_double(out, stored);
    } else {
      const auto value = std::bit_cast<float>(std::uint32_t{stored} << (32 - 8 * sizeof(Float)));
      return is_json && !std::isfinite(value) ? denormal(value) : write_float(out, value);
    }
  };
  return each<Float>(column, write, all_quoted ? '"' : 0);
}

// ClickHouse prints what lies outside these days as the nearest moment inside.
constexpr std::int64_t first_day = days_from_civil({0, 1, 1});
constexpr std::int64_t last_day = days_from_civil({9999, 12, 31});

char* write_date(char* out, std::int64_t days) {
  const CivilDay date = civil_from_days(std::clamp(days, first_day, last_day));
  const std::uint64_t digits = spread_digits(date.year * 10'000 + date.month * 100 + date.day) | ascii_zeros;
  out = store(store(out, static_cast<std::uint32_t>(digits)), '-');
  out = store(store(out, static_cast<std::uint16_t>(digits >> 32)), '-');
  return store(out, static_cast<std::uint16_t>(digits >> 48));
}

/// @pre Less than 100 hours.
char* write_clock(char* out, std::uint32_t seconds) {
  const std::uint64_t spaced = seconds / 3600 * 1'000'000 + seconds / 60 % 60 * 1000 + seconds % 60;
  return store(out, spread_digits(spaced) | load<std::uint64_t>("00:00:00"));
}

char* write_fraction(char* out, std::uint64_t fraction, unsigned scale) {
  return scale == 0 ? out : write_padded(store(out, '.'), fraction, scale);
}

class DateTimeWriter {
 public:
  DateTimeWriter(TimeZone zone, unsigned scale, char before_clock)
      : zone_(std::move(zone)), scale_(scale), before_clock_(before_clock) {}

  char* operator()(char* out, std::int64_t ticks) {
    std::uint64_t fraction = static_cast<std::uint64_t>(ticks) - second_start_;
    if (fraction >= second_ticks_) fraction = move_to(ticks);
    store(out, date_);
    store(out + 11, clock_);
    return write_fraction(out + 19, fraction, scale_);
  }

 private:
  /// Returns the ticks past the second.
  std::uint64_t move_to(std::int64_t ticks) {
    constexpr std::int64_t first = first_day * seconds_per_day;
    constexpr std::int64_t last = (last_day + 1) * seconds_per_day - 1;
    const auto per_second = static_cast<std::int64_t>(powers_of_ten[scale_]);
    const std::int64_t instant = scale_ == 0 ? ticks : floor_divide(ticks, per_second);
    const std::int64_t near = std::clamp(instant, first - 2 * seconds_per_day, last + 2 * seconds_per_day);
    const auto since_first = static_cast<std::uint64_t>(std::clamp(zone_.to_local(near), first, last) - first);
    if (const auto day = static_cast<std::int64_t>(since_first / seconds_per_day); day != day_) {
      day_ = day;
      *write_date(date_.data(), first_day + day) = before_clock_;
    }
    write_clock(clock_.data(), since_first % seconds_per_day);
    second_start_ = static_cast<std::uint64_t>(instant) * per_second;
    second_ticks_ = ticks > INT64_MIN / 2 && ticks < INT64_MAX / 2 ? per_second : 0;  // The very ends wrap round.
    return static_cast<std::uint64_t>(ticks) - second_start_;
  }

  TimeZone zone_;
  unsigned scale_;
  char before_clock_;

  // Of the last value. The next one is likely to share its day, and in a log its second too.
  std::int64_t day_ = -1;
  std::uint64_t second_start_ = 0;
  std::uint64_t second_ticks_ = 0;
  std::array<char, 16> date_{};
  std::array<char, 8> clock_{};
};

template <typename Ticks>
PrinterPtr date_times(const Column& column, const Options& options, char quote) {
  const Type& type = column.type();
  if (options.times == Times::unix_timestamp) {
    const auto seconds = [scale = type.scale()](char* out, std::int64_t ticks) {
      const std::uint64_t magnitude = take_sign(out, ticks);
      out = write_unsigned(out, magnitude / powers_of_ten[scale]);
      return write_fraction(out, magnitude % powers_of_ten[scale], scale);
    };
    return each<Ticks>(column, seconds, quote);
  }
  if (options.times == Times::iso) {
    const auto iso = [in_utc = DateTimeWriter(TimeZone(), type.scale(), 'T')](char* out, std::int64_t ticks) mutable {
      return store(in_utc(out, ticks), 'Z');
    };
    return each<Ticks>(column, iso, quote);
  }
  const TimeZone zone = type.timezone().empty() ? options.timezone : TimeZone::load(type.timezone());
  return each<Ticks>(column, DateTimeWriter(zone, type.scale(), ' '), quote);
}

char* write_time(char* out, std::int64_t ticks, unsigned scale) {
  constexpr std::uint64_t hundred_hours = 100 * 3600;
  const std::uint64_t magnitude = take_sign(out, ticks);
  const std::uint64_t seconds = std::min(magnitude / powers_of_ten[scale], 10 * hundred_hours - 1);
  if (seconds >= hundred_hours) out = write_short(out, seconds / hundred_hours);
  return write_fraction(write_clock(out, seconds % hundred_hours), magnitude % powers_of_ten[scale], scale);
}

char* write_address(char* out, std::uint32_t address) {
  struct Octet {
    std::uint32_t text;  // The digits and a dot.
    std::uint32_t size;
  };
  static constexpr auto octets = [] {
    std::array<Octet, 256> all{};
    for (unsigned octet = 0; octet < 256; ++octet) {
      const auto digits = static_cast<std::uint32_t>((spread_digits(octet) | ascii_zeros) >> 40) | '.' << 24;
      const unsigned zeros = octet < 10 ? 2 : octet < 100 ? 1 : 0;
      all[octet] = {digits >> 8 * zeros, 4 - zeros};
    }
    return all;
  }();
  for (int shift = 24; shift >= 0; shift -= 8) {
    const Octet octet = octets[address >> shift & 0xff];
    store(out, octet.text);
    out += octet.size;
  }
  return out - 1;
}

PrinterPtr number_printer(const Column& column, const Options& options) {
  const bool is_decimal = column.type().kind() == TypeKind::decimal;
  const char quote =
      options.is_json() && (is_decimal ? options.quote_decimals : options.quote_64bit_integers) ? '"' : 0;
  switch (column.type().stored_as()) {
    case TypeKind::uint8: return integers<std::uint8_t>(column);
    case TypeKind::uint16: return integers<std::uint16_t>(column);
    case TypeKind::uint32: return integers<std::uint32_t>(column);
    case TypeKind::uint64: return integers<std::uint64_t>(column, quote);
    case TypeKind::int8: return integers<std::int8_t>(column);
    case TypeKind::int16: return integers<std::int16_t>(column);
    case TypeKind::int32: return is_decimal ? decimals<std::int32_t>(column, quote) : integers<std::int32_t>(column);
    case TypeKind::int64:
      return is_decimal ? decimals<std::int64_t>(column, quote) : integers<std::int64_t>(column, quote);
    case TypeKind::bfloat16: return floats<std::uint16_t>(column, options);
    case TypeKind::float32: return floats<std::uint32_t>(column, options);
    case TypeKind::float64: return floats<double>(column, options);
    default: return column.type().width() == 16 ? wide_numbers<16>(column, quote) : wide_numbers<32>(column, quote);
  }
}

}  // namespace

PrinterPtr scalar_printer(const Column& column, const Options& options) {
  const Type& type = column.type();
  const char quote = options.style == Style::quoted ? '\'' : options.style == Style::csv || options.is_json() ? '"' : 0;
  const auto time = [scale = type.scale()](char* out, std::int64_t ticks) { return write_time(out, ticks, scale); };
  switch (type.kind()) {
    case TypeKind::boolean:
      return each<std::uint8_t>(column, [](char* out, std::uint8_t value) {
        std::memcpy(out, value != 0 ? "true" : "false", 5);
        return out + (value != 0 ? 4 : 5);
      });
    case TypeKind::date: return each<std::uint16_t>(column, write_date, quote);
    case TypeKind::date32: return each<std::int32_t>(column, write_date, quote);
    case TypeKind::datetime: return date_times<std::uint32_t>(column, options, quote);
    case TypeKind::datetime64: return date_times<std::int64_t>(column, options, quote);
    case TypeKind::time: return each<std::int32_t>(column, time, quote);
    case TypeKind::time64: return each<std::int64_t>(column, time, quote);
    case TypeKind::uuid: return each<Uuid>(column, write_uuid, quote);
    case TypeKind::ipv4:
      return each<std::uint32_t>(
          column, [](char* out, std::uint32_t address) { return write_address(out, address); }, quote);
    case TypeKind::ipv6: return each<Ipv6>(column, write_ipv6, quote);
    case COLWIRE_INTEGER_KINDS:
    case TypeKind::bfloat16:
    case TypeKind::float32:
    case TypeKind::float64:
    case TypeKind::decimal:
    case TypeKind::interval: return number_printer(column, options);
    case TypeKind::nothing:
    case TypeKind::enum8:
    case TypeKind::enum16:
    case TypeKind::string:
    case TypeKind::fixed_string:
    case TypeKind::aggregate_function:
    case COLWIRE_COMPOSITE_KINDS: break;  // `make_printer` has these.
  }
  std::abort();
}

}  // namespace colwire::print
