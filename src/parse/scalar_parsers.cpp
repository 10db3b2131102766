// The parsers of the fixed and string layouts.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>

#include "base/ascii.hpp"
#include "base/calendar.hpp"
#include "base/fail.hpp"
#include "columns/append_value.hpp"
#include "parse/parsers.hpp"
#include "parse/plain.hpp"
#include "parse/scalars.hpp"
#include "parse/spelling.hpp"
#include "types/kind_table.hpp"

namespace colwire::parse {
namespace {

Problem unless(bool good, Problem problem = Problem::malformed) { return good ? Problem::none : problem; }

template <typename T>
Problem store_within_range(char* out, std::int64_t value) {
  store(out, static_cast<T>(value));
  return unless(std::in_range<T>(value), Problem::out_of_range);
}

/// A fixed-width type. `Convert` is `Problem(std::string_view text, Form form, char* out)`.
template <typename Convert>
class FixedParser final : public ParserOf<FixedParser<Convert>> {
 public:
  FixedParser(const Type& type, Context& context, Convert convert)
      : ParserOf<FixedParser>(type, context), convert_(std::move(convert)) {}

  bool read(const Token& token, Builder& builder) {
    const std::string_view text = token.unescaped(this->scratch_);
    const Problem problem = convert_(text, token.form, builder.extend_fixed());
    return problem == Problem::none || read_again({text, token.form}, problem, builder);
  }

 private:
  /// Allows for what people leave in fields.
  [[gnu::noinline]] bool read_again(const Token& token, Problem problem, Builder& builder) {
    if (!token.is_field() || this->type_.kind() == TypeKind::fixed_string) return this->refuse(token.text, problem);
    builder.truncate(builder.size() - 1);
    if (const Token bare{trimmed(token.text), token.form}; bare.text.size() != token.text.size()) {
      return read(bare, builder);
    }
    if (!is_blank(token)) return this->refuse(token.text, problem);
    builder.append_default();
    return true;
  }

  Convert convert_;
};

template <typename Convert>
std::unique_ptr<Parser> fixed(const Type& type, Context& context, Convert convert) {
  return std::make_unique<FixedParser<Convert>>(type, context, std::move(convert));
}

/// For the types that have a `bool read(text, T&)`.
template <typename T, bool (*Read)(std::string_view, T&)>
std::unique_ptr<Parser> fixed(const Type& type, Context& context) {
  return fixed(type, context, [](std::string_view text, Form, char* out) {
    T value{};
    const bool good = Read(text, value);
    store(out, value);
    return unless(good);
  });
}

/// Calls `read(text)` with the number as ClickHouse spells it, and puts a name to a refusal that separators caused.
template <typename Read>
Problem read_number(std::string_view text, Form form, const Settings& settings, Read&& read) {
  if (settings.strict && has_leading_zero(text)) return Problem::leading_zero;
  const bool is_field = Token{text, form}.is_field();
  std::string_view number = text;
  NumberBuffer buffer;
  Problem problem = is_field && has_local_numbers(settings) ? to_plain_number(number, settings, buffer) : Problem::none;
  if (problem == Problem::none) problem = read(number);
  return problem == Problem::malformed && is_field && has_comma_in_number(text) ? Problem::comma_in_number : problem;
}

/// Integers and decimals of every width, in every spelling.
class ExactNumber {
 public:
  ExactNumber(const Type& type, const Settings& settings)
      : settings_(&settings),
        width_(type.width()),
        scale_(type.scale()),
        is_signed_(is_signed_integer(type.stored_as())) {
    if (type.kind() == TypeKind::decimal) bound_ = Magnitude::parse("1", type.precision());
  }

  Problem operator()(std::string_view text, Form form, char* out) const {
    if (bool truth = false; form == Form::json && !settings_->strict && read_bool(text, /*strict=*/true, truth)) {
      text = truth ? "1" : "0";
    }
    Magnitude value;
    const Problem problem = read_number(text, form, *settings_, [&](std::string_view number) {
      return read_exact(number, scale_, value, settings_->rounds());
    });
    if (problem != Problem::none) return problem;
    return unless(is_within_bound(value) && value.to_bytes(out, width_, is_signed_), Problem::out_of_range);
  }

 private:
  bool is_within_bound(const Magnitude& value) const {
    return !bound_ || std::lexicographical_compare(value.limbs.rbegin(), value.limbs.rend(), bound_->limbs.rbegin(),
                                                   bound_->limbs.rend());
  }

  const Settings* settings_;
  std::size_t width_;
  unsigned scale_;
  bool is_signed_;
  std::optional<Magnitude> bound_;
};

/// `12` for `-0.0120e5`.
std::string significant_digits(std::string_view number) {
  std::string digits;
  std::ranges::copy_if(number.substr(0, number.find_first_of("eE")), std::back_inserter(digits), is_digit);
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

/// Whether `value`, which was read from `number`, prints with the same digits: at its shortest, or at that length.
template <typename Float>
bool has_digits(Float value, std::string_view number) {
  if (!std::isfinite(value)) return true;
  const std::string digits = significant_digits(number);
  if (digits == significant_digits(fmt::format("{}", value))) return true;
  constexpr std::size_t most_digits_of_a_double = 767;
  if (digits.empty() || digits.size() > most_digits_of_a_double) return false;
  return digits == significant_digits(fmt::format("{:.{}e}", double{value}, digits.size() - 1));
}

template <typename Float, typename Stored = Float>
std::unique_ptr<Parser> floating(const Type& type, Context& context) {
  return fixed(type, context, [&settings = context.settings](std::string_view text, Form form, char* out) {
    Float value = 0;
    const Problem problem = read_number(text, form, settings, [&](std::string_view number) {
      const Problem found = read_float(number, value);
      if constexpr (std::same_as<Stored, BFloat16>) value = BFloat16::from_float(value).to_float();
      return found == Problem::none && settings.exact && !settings.round
                 ? unless(has_digits(value, number), Problem::inexact)
                 : found;
    });
    if constexpr (std::same_as<Stored, BFloat16>) {
      store(out, BFloat16::from_float(value));
    } else {
      store(out, value);
    }
    return problem;
  });
}

template <typename Stored>
std::unique_ptr<Parser> date(const Type& type, Context& context) {
  return fixed(type, context, [&settings = context.settings](std::string_view text, Form form, char* out) {
    if (std::int64_t days = 0; is_bare(form) && read_plain_integer(text, days)) {
      if (settings.strict) return Problem::malformed;
      const bool can_be_shown = days >= days_from_civil({0, 1, 1}) && days <= days_from_civil({9999, 12, 31});
      return can_be_shown ? store_within_range<Stored>(out, days) : Problem::out_of_range;
    }
    Moment moment;
    if (const Problem problem = read_moment_as_set(text, settings, moment); problem != Problem::none) return problem;
    // Spreadsheets and data frames write a date as its midnight.
    const bool midnight =
        moment.local % seconds_per_day == 0 && moment.nanoseconds == 0 && !moment.finer_than_nanoseconds;
    if (settings.strict ? moment.has_time : !midnight && !settings.round) return Problem::inexact;
    return store_within_range<Stored>(out, floor_divide(moment.local, seconds_per_day));
  });
}

template <typename Stored>
std::unique_ptr<Parser> datetime(const Type& type, Context& context) {
  const Settings& settings = context.settings;
  TimeZone zone = settings.zone_of(type);
  return fixed(
      type, context, [&settings, zone, scale = type.scale()](std::string_view text, Form form, char* out) mutable {
        Moment moment;
        Problem problem = is_bare(form) ? Problem::malformed : read_moment_as_set(text, settings, moment);
        // Digits that do not match a format such as `%y%m%d%H%M` are no count of seconds.
        if (problem == Problem::malformed && !settings.strict && (is_bare(form) || settings.date_format.empty()))
          problem = read_timestamp(text, is_bare(form), moment);
        if (settings.cuts_times()) moment.cut_to(scale);
        std::int64_t ticks = 0;
        if (problem == Problem::none) problem = to_ticks(moment, zone, scale, ticks);
        return problem == Problem::none ? store_within_range<Stored>(out, ticks) : problem;
      });
}

template <typename Stored>
std::unique_ptr<Parser> duration(const Type& type, Context& context) {
  return fixed(type, context,
               [&settings = context.settings, scale = type.scale()](std::string_view text, Form, char* out) {
                 std::int64_t ticks = 0;
                 const Problem problem = read_duration(text, scale, ticks, settings.rounds());
                 return problem == Problem::none ? store_within_range<Stored>(out, ticks) : problem;
               });
}

std::unique_ptr<Parser> enumeration(const Type& type, Context& context) {
  return fixed(type, context, [type](std::string_view text, Form form, char* out) {
    std::optional<std::int16_t> value = is_bare(form) ? std::nullopt : type.enum_value(text);
    if (std::int16_t number = 0; !value && read_plain_integer(text, number) && type.enum_label(number)) value = number;
    if (value) std::memcpy(out, &*value, type.width());
    return unless(value.has_value());
  });
}

std::unique_ptr<Parser> boolean(const Type& type, Context& context) {
  return fixed(type, context, [&settings = context.settings](std::string_view text, Form, char* out) {
    bool value = false;
    const bool good = read_bool(text, settings.strict, value);
    store(out, value);
    return unless(good);
  });
}

std::unique_ptr<Parser> fixed_string(const Type& type, Context& context) {
  return fixed(type, context, [width = type.width()](std::string_view text, Form form, char* out) {
    if (form == Form::literal) return Problem::malformed;
    if (text.size() > width) return Problem::out_of_range;
    std::fill(std::ranges::copy(text, out).out, out + width, '\0');
    return Problem::none;
  });
}

/// As in ClickHouse, a JSON value that is not a string gives its own text.
class StringParser final : public ParserOf<StringParser> {
 public:
  using ParserOf::ParserOf;

  [[gnu::always_inline]] bool read(const Token& token, Builder& builder) {
    if (token.form == Form::literal) return refuse(token.text);
    const std::uint64_t most = context_.settings.limits.max_string_bytes;
    if (token.escapes == Escapes::none && token.text.size() <= most) {
      builder.append_padded(token.text);
    } else {
      append_unescaped(token, most, builder);
    }
    return true;
  }

 private:
  [[gnu::noinline]] static void append_unescaped(const Token& token, std::uint64_t most, Builder& builder) {
    Buffer& bytes = builder.string_bytes();
    const std::size_t before = bytes.size();
    token.unescape_to(bytes);
    if (bytes.size() - before > most) {
      fail_limit(fmt::format("a string of {} bytes", bytes.size() - before), "max_string_bytes", most);
    }
    builder.end_string();
  }
};

class StateParser final : public ParserOf<StateParser> {
 public:
  using ParserOf::ParserOf;

  bool read(const Token& token, Builder& builder) {
    append_state(builder, token.unescaped(scratch_));
    return true;
  }
};

}  // namespace

std::unique_ptr<Parser> make_careful_scalar_parser(const Type& type, Context& context) {
  switch (type.kind()) {
    case TypeKind::nothing:
      return fixed(type, context, [](std::string_view, Form, char*) { return Problem::malformed; });
    case TypeKind::boolean: return boolean(type, context);
    case TypeKind::bfloat16: return floating<float, BFloat16>(type, context);
    case TypeKind::float32: return floating<float>(type, context);
    case TypeKind::float64: return floating<double>(type, context);
    case TypeKind::date: return date<std::uint16_t>(type, context);
    case TypeKind::date32: return date<std::int32_t>(type, context);
    case TypeKind::datetime: return datetime<std::uint32_t>(type, context);
    case TypeKind::datetime64: return datetime<std::int64_t>(type, context);
    case TypeKind::time: return duration<std::int32_t>(type, context);
    case TypeKind::time64: return duration<std::int64_t>(type, context);
    case TypeKind::uuid: return fixed<Uuid, read_uuid>(type, context);
    case TypeKind::ipv4: return fixed<std::uint32_t, read_ipv4>(type, context);
    case TypeKind::ipv6: return fixed<Ipv6, read_ipv6>(type, context);
    case TypeKind::enum8:
    case TypeKind::enum16: return enumeration(type, context);
    case TypeKind::fixed_string: return fixed_string(type, context);
    case TypeKind::string: return std::make_unique<StringParser>(type, context);
    case TypeKind::aggregate_function: return std::make_unique<StateParser>(type, context);
    case COLWIRE_INTEGER_KINDS:
    case TypeKind::decimal:
    case TypeKind::interval: return fixed(type, context, ExactNumber(type, context.settings));
    case COLWIRE_COMPOSITE_KINDS: break;  // `make_parser` has these.
  }
  std::abort();
}

}  // namespace colwire::parse
