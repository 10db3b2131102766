// The short way through the commonest fixed-width types. Each takes only what the careful parser behind it would take,
// with the same result, whatever the settings.

#include <utility>

#include "base/calendar.hpp"
#include "parse/parsers.hpp"
#include "parse/plain.hpp"
#include "parse/times.hpp"

namespace colwire::parse {
namespace {

/// `Read` is `bool(const Token&, T&)`. A text with escapes is never plain, so it need not look at them.
template <typename T, typename Read>
class PlainParser final : public Parser {
 public:
  PlainParser(const Type& type, Context& context, Read read)
      : Parser(type, context), read_(std::move(read)), careful_(make_careful_scalar_parser(type, context)) {}

  [[gnu::flatten]] std::size_t append_all(std::span<const Token> tokens, Builder& builder) override {
    for (std::size_t done = 0; done < tokens.size(); ++done) {
      done += append_plain(tokens.subspan(done), builder);
      if (done == tokens.size() || !careful_->append(tokens[done], builder)) return done;
    }
    return tokens.size();
  }

 private:
  std::size_t append_plain(std::span<const Token> tokens, Builder& builder) {
    char* const out = builder.fixed_room(tokens.size());
    std::size_t count = 0;
    for (; count < tokens.size(); ++count) {
      T value = 0;
      if (tokens[count].has_value() && !read_(tokens[count], value)) break;
      store(out + count * sizeof(T), value);
    }
    builder.extend_fixed(count);
    return count;
  }

  Read read_;
  std::unique_ptr<Parser> careful_;
};

template <typename T, typename Read>
std::unique_ptr<Parser> plain_parser(const Type& type, Context& context, Read read) {
  return std::make_unique<PlainParser<T, Read>>(type, context, std::move(read));
}

template <typename T>
std::unique_ptr<Parser> plain_integer(const Type& type, Context& context) {
  return plain_parser<T>(type, context,
                         [](const Token& token, T& value) { return read_plain_integer(token.text, value); });
}

template <typename T>
std::unique_ptr<Parser> plain_float(const Type& type, Context& context) {
  return plain_parser<T>(type, context, [](const Token& token, T& value) {
    constexpr std::size_t longest = std::numeric_limits<T>::digits10 + 3;  // Longer ones mostly have too many digits.
    PlainNumber number;
    return token.text.size() <= longest && read_plain_number(token.text, number) && to_plain_float(number, value);
  });
}

template <typename T>
std::unique_ptr<Parser> plain_decimal(const Type& type, Context& context) {
  return plain_parser<T>(type, context,
                         [precision = type.precision(), scale = type.scale()](const Token& token, T& value) {
                           PlainNumber number;
                           if (!read_plain_number(token.text, number) || number.scale > scale) return false;
                           const std::size_t zeros = scale - number.scale;
                           const std::uint64_t magnitude = number.digits * powers_of_ten[zeros];
                           value = static_cast<T>(number.negative ? 0 - magnitude : magnitude);
                           return number.digits < powers_of_ten[precision - zeros];
                         });
}

bool read_plain_ipv4(std::string_view text, std::uint32_t& address) {
  if (text.size() > 15) return false;
  Marks ends = (marks_of(text.data(), '.') & first_bytes(text.size())) | Marks{1} << text.size();
  std::size_t first = 0;
  for (int octets = 0; octets < 4; ++octets, ends &= ends - 1) {
    const std::size_t digits = first_of(ends) - first;
    std::uint64_t octet = 0;
    if (digits < 1 || digits > 3 || !read_digit_group(text.data() + first, digits, octet) || octet > 255) return false;
    address = address << 8 | static_cast<std::uint32_t>(octet);
    first += digits + 1;
  }
  return ends == 0;
}

/// Eight characters such as `12:34:56`: three pairs of digits, with `separator` between them.
bool read_three_pairs(const char* at, char separator, std::array<unsigned, 3>& pairs) {
  constexpr std::uint64_t between = 0x0000010000010000;
  constexpr std::uint64_t zeros = 0x3030003030003030;
  const std::uint64_t lanes = load<std::uint64_t>(at) ^ (zeros | between * static_cast<std::uint8_t>(separator));
  const std::uint64_t joined = lanes * 10 + (lanes >> 8);
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = static_cast<std::uint8_t>(joined >> (24 * i));
  return ((lanes | (lanes + 0x76767f76767f7676)) & 0x8080808080808080) == 0;  // At most 9 for digits, and else 0.
}

constexpr std::size_t date_size = std::string_view("2024-03-05").size();
constexpr std::size_t datetime_size = std::string_view("2024-03-05 09:30:00").size();

/// The date that `token` starts with. Outside quotes, JSON and SQL have only counts of days or seconds.
bool read_plain_date(const Token& token, std::int64_t& days) {
  std::uint64_t century = 0;
  std::array<unsigned, 3> pairs{};
  if (is_bare(token.form) || !read_digit_group(token.text.data(), 2, century) ||
      !read_three_pairs(token.text.data() + 2, '-', pairs)) {
    return false;
  }
  // One cycle of the calendar later, the compiler sees that no year is negative, which makes its divisions cheap.
  const CivilDay date{(static_cast<std::uint8_t>(century) + 4) * 100 + pairs[0], pairs[1], pairs[2]};
  if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > days_in_month(date.year, date.month))
    return false;
  days = days_from_civil(date) - calendar::days_per_cycle;
  return true;
}

/// Also with ISO 8601's `T` and `Z`.
bool read_plain_moment(const Token& token, Moment& moment) {
  std::string_view text = token.text;
  if (text.ends_with('Z')) {
    moment.offset = 0;
    text.remove_suffix(1);
  }
  std::int64_t days = 0;
  std::array<unsigned, 3> clock{};
  if (text.size() < datetime_size || !read_plain_date(token, days) ||
      (text[date_size] != ' ' && text[date_size] != 'T') || !read_three_pairs(&text[date_size + 1], ':', clock)) {
    return false;
  }
  const auto [hour, minute, second] = clock;
  if (hour > 23 || minute > 59 || second > 59) return false;
  moment.local = days * seconds_per_day + (hour * 3600 + minute * 60 + second);
  if (text.size() == datetime_size) return true;

  const std::string_view digits = text.substr(datetime_size + 1);
  std::uint64_t fraction = 0;
  if (text[datetime_size] != '.' || digits.size() > finest_scale || !read_digits(digits, fraction)) return false;
  moment.nanoseconds = static_cast<std::uint32_t>(fraction * powers_of_ten[finest_scale - digits.size()]);
  return true;
}

template <typename T>
bool narrow_to(std::int64_t wide, T& value) {
  value = static_cast<T>(wide);
  return std::in_range<T>(wide);
}

template <typename T>
std::unique_ptr<Parser> plain_date(const Type& type, Context& context) {
  return plain_parser<T>(type, context, [](const Token& token, T& value) {
    std::int64_t days = 0;
    return token.text.size() == date_size && read_plain_date(token, days) && narrow_to(days, value);
  });
}

template <typename T>
std::unique_ptr<Parser> plain_datetime(const Type& type, Context& context) {
  return plain_parser<T>(
      type, context,
      [zone = context.settings.zone_of(type), scale = type.scale()](const Token& token, T& value) mutable {
        Moment moment;
        std::int64_t ticks = 0;
        return read_plain_moment(token, moment) && to_ticks(moment, zone, scale, ticks) == Problem::none &&
               narrow_to(ticks, value);
      });
}

}  // namespace

std::unique_ptr<Parser> make_scalar_parser(const Type& type, Context& context) {
  const bool decimal_point = !context.settings.decimal_comma;
  const bool nearest_floats = decimal_point && !context.settings.exact;
  const bool iso_dates = context.settings.date_format.empty();
  switch (type.kind()) {
    case TypeKind::uint8: return plain_integer<std::uint8_t>(type, context);
    case TypeKind::uint16: return plain_integer<std::uint16_t>(type, context);
    case TypeKind::uint32: return plain_integer<std::uint32_t>(type, context);
    case TypeKind::uint64: return plain_integer<std::uint64_t>(type, context);
    case TypeKind::int8: return plain_integer<std::int8_t>(type, context);
    case TypeKind::int16: return plain_integer<std::int16_t>(type, context);
    case TypeKind::int32: return plain_integer<std::int32_t>(type, context);
    case TypeKind::interval:
    case TypeKind::int64: return plain_integer<std::int64_t>(type, context);
    case TypeKind::float32:
      if (nearest_floats) return plain_float<float>(type, context);
      break;
    case TypeKind::float64:
      if (nearest_floats) return plain_float<double>(type, context);
      break;
    case TypeKind::decimal:
      if (decimal_point && type.width() == 4) return plain_decimal<std::int32_t>(type, context);
      if (decimal_point && type.width() == 8) return plain_decimal<std::int64_t>(type, context);
      break;
    case TypeKind::date:
      if (iso_dates) return plain_date<std::uint16_t>(type, context);
      break;
    case TypeKind::date32:
      if (iso_dates) return plain_date<std::int32_t>(type, context);
      break;
    case TypeKind::datetime:
      if (iso_dates) return plain_datetime<std::uint32_t>(type, context);
      break;
    case TypeKind::datetime64:
      if (iso_dates) return plain_datetime<std::int64_t>(type, context);
      break;
    case TypeKind::ipv4:
      return plain_parser<std::uint32_t>(
          type, context, [](const Token& token, std::uint32_t& value) { return read_plain_ipv4(token.text, value); });
    default: break;
  }
  return make_careful_scalar_parser(type, context);
}

}  // namespace colwire::parse
