#include "types/parameter.hpp"

#include <array>
#include <optional>

#include "base/budget.hpp"
#include "base/scalar_text.hpp"
#include "base/split.hpp"
#include "types/type_name.hpp"

namespace colwire {
namespace {

enum class FieldTag : std::uint8_t {
  // clang-format off
  null, uint64, int64, uint128, int128, uint256, int256, float64,
  decimal32, decimal64, decimal128, decimal256, string, array, tuple, map,
  ipv4, ipv6, uuid, boolean, object, aggregate_state,
  minus_infinity = 0xfe, plus_infinity = 0xff,
  // clang-format on
};

Parameter make(FieldTag tag, std::string text, std::string_view payload = {}) {
  Budget::charge(sizeof(Parameter) + text.size() + payload.size());
  return {std::move(text), std::string(1, static_cast<char>(tag)).append(payload)};
}

std::string varuint(std::uint64_t value) {
  std::array<char, max_varuint_bytes> bytes{};
  return {bytes.data(), store_varuint(bytes.data(), value)};
}

Parameter make_unsigned(std::uint64_t value) { return make(FieldTag::uint64, std::to_string(value), varuint(value)); }

Parameter make_signed(std::int64_t value) {
  const std::uint64_t zigzag = static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
  return make(FieldTag::int64, std::to_string(value), varuint(zigzag));
}

Parameter make_float(double value) {
  std::string text = scalar_text<double>(write_float, value);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += '.';  // Or it would read as an integer.
  return make(FieldTag::float64, std::move(text), bytes_of(&value, 1));
}

Parameter make_bool(bool value) { return make(FieldTag::boolean, value ? "true" : "false", bytes_of(&value, 1)); }

Parameter make_string(const std::string& value) {
  return make(FieldTag::string, quote_text(value), varuint(value.size()) + value);
}

/// An array, a tuple, or a map with keys and values in turn.
Parameter make_list(FieldTag tag, const std::vector<Parameter>& items) {
  const bool pairs = tag == FieldTag::map;
  std::string text;
  std::string payload = varuint(pairs ? items.size() / 2 : items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const bool key = pairs && i % 2 == 0;
    text.append(i == 0 ? "" : ", ").append(key ? "(" : "").append(items[i].text).append(pairs && !key ? ")" : "");
    payload += items[i].binary;
  }
  if (tag != FieldTag::tuple) return make(tag, '[' + text + ']', payload);
  return make(tag, (items.size() > 1 ? "(" : "tuple(") + text + ')', payload);
}

/// How a wide integer or a decimal is stored.
struct WideFormat {
  FieldTag tag;
  TypeKind kind;
  std::size_t width;

  bool is_signed() const { return kind != TypeKind::uint128 && kind != TypeKind::uint256; }
};

constexpr auto wide_formats = std::to_array<WideFormat>({
    {FieldTag::uint128, TypeKind::uint128, 16},
    {FieldTag::int128, TypeKind::int128, 16},
    {FieldTag::uint256, TypeKind::uint256, 32},
    {FieldTag::int256, TypeKind::int256, 32},
    {FieldTag::decimal32, TypeKind::decimal, 4},
    {FieldTag::decimal64, TypeKind::decimal, 8},
    {FieldTag::decimal128, TypeKind::decimal, 16},
    {FieldTag::decimal256, TypeKind::decimal, 32},
});

Parameter make_wide(const WideFormat& format, std::string_view bytes, unsigned scale) {
  const std::string digits = scalar_text(write_decimal, Magnitude::from_bytes(bytes, format.is_signed()), scale);
  return make(format.tag, quote_text(digits), (format.kind == TypeKind::decimal ? varuint(scale) : "").append(bytes));
}

/// `'1.5'::Decimal32(2)`: the server's way to write numbers that have no literal of their own.
std::optional<Parameter> cast_to_wide(std::string_view digits, const Type& type) {
  for (const WideFormat& format : wide_formats) {
    if (format.kind != type.kind() || format.width != type.width()) continue;
    const std::optional<Magnitude> number = Magnitude::parse(digits, type.scale());
    std::string bytes(format.width, '\0');
    if (!number || !number->to_bytes(bytes.data(), format.width, format.is_signed())) {
      fail(ErrorCode::corrupt, "the parameter {} is not a valid {}", excerpt(digits), type.name());
    }
    return make_wide(format, bytes, type.scale());
  }
  return std::nullopt;
}

std::string cast_name(const Type& type) {
  if (type.kind() != TypeKind::decimal) return type.name();
  return fmt::format("Decimal{}({})", type.width() * 8, type.scale());
}

Parameter parse_number_literal(Lexer& in) {
  const Lexer start = in;
  std::string text = in.accept("-") ? "-" : "";
  if (text.empty()) in.accept("+");
  text += in.number();
  if (const auto value = parse_number<std::uint64_t>(text)) return make_unsigned(*value);
  if (const auto value = parse_number<std::int64_t>(text)) return make_signed(*value);
  if (const auto value = parse_number<double>(text)) return make_float(*value);
  start.fail_expected("a literal");
}

Parameter parse_literal(Lexer& in, const std::function<Type()>& read_type) {
  if (in.accept_word("NULL")) return make(FieldTag::null, "NULL");
  if (in.accept_word("true")) return make_bool(true);
  if (in.accept_word("false")) return make_bool(false);
  if (in.peek() == '\'') return make_string(in.string());
  const bool array = in.accept("[");
  if (!array && !in.accept_word("tuple") && in.peek() != '(') return parse_number_literal(in);
  if (!array) in.expect("(");
  std::vector<Parameter> items;
  in.list_until(array ? "]" : ")", [&] { items.push_back(parse_parameter(in, read_type)); });
  return make_list(array ? FieldTag::array : FieldTag::tuple, items);
}

Task<Parameter> read_wide(Input& in, const WideFormat& format) {
  std::uint64_t scale = 0;
  if (format.kind == TypeKind::decimal) scale = co_await in.varuint();
  if (scale > 76) fail(ErrorCode::corrupt, "expected a Decimal scale of at most 76, found {}", scale);
  Buffer bytes;
  co_await in.read(bytes, format.width);
  co_return make_wide(format, bytes.view(), static_cast<unsigned>(scale));
}

template <typename T, typename Argument>
Task<Parameter> read_quoted(Input& in, FieldTag tag, char* (*write)(char*, Argument)) {
  const T value = co_await in.fixed<T>();
  co_return make(tag, quote_text(scalar_text(write, value)), bytes_of(&value, 1));
}

Task<Parameter> read_list(Input& in, FieldTag tag, const Limits& limits, std::uint64_t depth) {
  std::vector<Parameter> items;
  const std::uint64_t start = in.offset();
  for (std::uint64_t left = co_await in.varuint(); left > 0; --left) {
    if (in.offset() - start > limits.max_type_bytes) {
      fail_limit("a type", "max_type_bytes", limits.max_type_bytes, start);
    }
    for (int part = tag == FieldTag::map ? 2 : 1; part > 0; --part) {
      Parameter item = co_await read_parameter(in, limits, depth + 1);
      items.push_back(std::move(item));
    }
  }
  co_return make_list(tag, items);
}

}  // namespace

Parameter parse_parameter(Lexer& in, const std::function<Type()>& read_type) {
  Parameter literal = parse_literal(in, read_type);
  if (!in.accept("::")) return literal;
  const Type type = read_type();
  std::string_view digits = literal.text;
  if (digits.starts_with('\'')) digits = digits.substr(1, digits.size() - 2);
  Parameter result = cast_to_wide(digits, type).value_or(literal);
  result.text += "::" + cast_name(type);
  return result;
}

Task<Parameter> read_parameter(Input& in, const Limits& limits, std::uint64_t depth) {
  if (depth > limits.max_depth) fail_limit("the nesting of a type", "max_depth", limits.max_depth, in.offset());
  const FieldTag tag = co_await in.fixed<FieldTag>();
  for (const WideFormat& format : wide_formats) {
    if (format.tag == tag) co_return co_await read_wide(in, format);
  }
  switch (tag) {
    case FieldTag::null: co_return make(tag, "NULL");
    case FieldTag::minus_infinity: co_return make(tag, "-inf");  // As a name that has been parsed spells them.
    case FieldTag::plus_infinity: co_return make(tag, "inf");
    case FieldTag::uint64: co_return make_unsigned(co_await in.varuint());
    case FieldTag::int64: {
      const std::uint64_t zigzag = co_await in.varuint();
      co_return make_signed(static_cast<std::int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1))));
    }
    case FieldTag::float64: co_return make_float(co_await in.fixed<double>());
    case FieldTag::boolean: co_return make_bool(co_await in.fixed<char>() != 0);
    case FieldTag::string: co_return make_string(co_await in.string(limits.max_type_bytes, "max_type_bytes"));
    case FieldTag::ipv4: co_return co_await read_quoted<std::uint32_t>(in, tag, write_ipv4);
    case FieldTag::ipv6: co_return co_await read_quoted<Ipv6>(in, tag, write_ipv6);
    case FieldTag::uuid: co_return co_await read_quoted<Uuid>(in, tag, write_uuid);
    case FieldTag::array:
    case FieldTag::tuple:
    case FieldTag::map: co_return co_await read_list(in, tag, limits, depth);
    case FieldTag::object:
    case FieldTag::aggregate_state:
      fail_at(in.offset() - 1, ErrorCode::unsupported, "a function parameter that is an object or a state has no name");
    default:
      fail_at(in.offset() - 1, ErrorCode::corrupt, "expected a function parameter, found the tag {:#04x}",
              static_cast<unsigned>(tag));
  }
}

}  // namespace colwire
