#include "client/parameter_text.hpp"

#include <colwire/builder.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/fail.hpp"
#include "base/powers_of_ten.hpp"
#include "base/unescape.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"
#include "types/type_name.hpp"

namespace colwire::client {
namespace {

Column column_with(const Value& value, const Type& type) {
  BlockBuilder builder(Schema({{"", type}}));
  builder.column(0).append(value);
  return builder.finish().column(0);
}

bool is_instant(const Type& type) { return type.kind() == TypeKind::datetime || type.kind() == TypeKind::datetime64; }

// Ten digits at least, or the server would take the first four for a year.
std::string seconds_since_epoch(const Value& instant) {
  const auto ticks = instant.get<std::int64_t>();
  const unsigned scale = types::unwrapped(instant.type()).scale();
  const std::uint64_t magnitude = ticks < 0 ? 0 - static_cast<std::uint64_t>(ticks) : ticks;
  std::string whole = fmt::format("{}{:010}", ticks < 0 ? "-" : "", magnitude / powers_of_ten[scale]);
  const std::uint64_t fraction = magnitude % powers_of_ten[scale];
  if (fraction == 0) return whole;
  const std::string text = fmt::format("{}.{:0{}}", whole, fraction, scale);
  return text.substr(0, text.find_last_not_of('0') + 1);
}

// A wall-clock time is ambiguous when the clocks go back, and the server takes no offset here.
std::string instant_text(const Value& instant, const CastOptions& options) {
  std::string seconds = seconds_since_epoch(instant);
  const bool would_lose_its_sign = seconds.starts_with("-0000000000.");
  if (would_lose_its_sign) return std::string(cast_value(instant, types::plain(TypeKind::string), options).string());
  // Without a point, a server takes a large number for ticks: 24.8 does from the year 2300 on.
  const bool has_ticks = types::unwrapped(instant.type()).kind() == TypeKind::datetime64;
  return has_ticks && seconds.find('.') == std::string::npos ? seconds + ".0" : seconds;
}

// Servers of 2024 round after each part of a float's text, and so misread short forms such as 8.41e21. With no
// exponent and digits to spare they are exact, but for the last bit at a few magnitudes such as 1e-12 and 1e68.
template <typename Float>
std::string float_text(Float number) {
  if (number == 0 || !std::isfinite(number)) return fmt::format("{}", number);
  constexpr int digits = std::numeric_limits<Float>::max_digits10 + 2;
  const int exponent = static_cast<int>(std::floor(std::log10(std::abs(double{number}))));
  const int places = std::max(1, digits - 1 - exponent);
  constexpr int most_places = 323;  // With more, those servers read 0.
  if (places > most_places) return fmt::format("{}", number);
  const std::string text = fmt::format("{:.{}f}", double{number}, places);
  const std::size_t last = text.find_last_not_of('0');
  return text.substr(0, text[last] == '.' ? last : last + 1);
}

void collect_instants(const Value& value, std::vector<std::string>& instants) {
  if (is_instant(types::unwrapped(value.type()))) instants.push_back(seconds_since_epoch(value));
  for (const Value& item : value.items()) collect_instants(item, instants);
}

std::vector<std::string> sorted_instants(const Value& value) {
  std::vector<std::string> instants;
  collect_instants(value, instants);
  std::ranges::sort(instants);
  return instants;
}

// For JSON, Variant and Dynamic, where the server infers types from the text. A time there can only be a wall clock's.
std::string inferred_text(const Value& value, const Type& type, const CastOptions& options) {
  const bool is_json = type.kind() == TypeKind::json;
  const Type holder = is_json ? type : types::array(type);  // Which makes it the form of an item.
  const Value held = is_json ? value : Value::array({value});
  const Column texts = cast(column_with(held, holder), types::plain(TypeKind::string), options);
  const std::string text(texts.bytes());
  const std::vector<std::string> instants = sorted_instants(value);
  if (!instants.empty() && !std::ranges::includes(sorted_instants(cast(texts, holder, options).at(0)), instants)) {
    fail(ErrorCode::type_mismatch, "a time in {} would be read as another; give it a parameter of its own",
         excerpt(text));
  }
  return is_json ? text : text.substr(1, text.size() - 2);
}

std::string item_text(const Value& value, const Type& wrapped, const CastOptions& options);

std::string list_text(const Value& value, const Type& type, const CastOptions& options) {
  const bool is_tuple = type.kind() == TypeKind::tuple;
  const bool is_map = type.kind() == TypeKind::map;
  const std::string_view brackets = is_tuple ? "()" : is_map ? "{}" : "[]";
  std::string text(1, brackets.front());
  for (std::size_t index = 0; index < value.items().size(); ++index) {
    const Value& item = value.items()[index];
    const Type& item_type = type.child(is_tuple ? index : 0);
    if (index != 0) text += ',';
    if (is_map) {
      text += item_text(item.items()[0], item_type.child(0), options) + ':';
      text += item_text(item.items()[1], item_type.child(1), options);
    } else {
      text += item_text(item, item_type, options);
    }
  }
  return text + brackets.back();
}

bool is_list(const Type& type) { return type.layout() == Layout::array || type.layout() == Layout::tuple; }

// Without quotes or escapes.
std::string scalar_parameter(const Value& value, const Type& type, const CastOptions& options) {
  switch (type.kind()) {
    case TypeKind::datetime:
    case TypeKind::datetime64: return instant_text(value, options);
    case TypeKind::bfloat16:
    case TypeKind::float32: return float_text(value.get<float>());
    case TypeKind::float64: return float_text(value.get<double>());
    case TypeKind::json: return inferred_text(value, type, options);
    default: return to_string(value);
  }
}

// As it stands inside an array.
std::string item_text(const Value& value, const Type& wrapped, const CastOptions& options) {
  const Type& type = types::unwrapped(wrapped);
  if (value.is_null()) return "NULL";
  if (is_list(type)) return list_text(value, type, options);
  if (type.layout() == Layout::variant) return inferred_text(value, type, options);
  const TypeKind kind = type.kind();
  const bool is_number = kind == TypeKind::boolean || is_integer(kind) || is_float(kind) || kind == TypeKind::decimal ||
                         kind == TypeKind::interval;
  const std::string text = scalar_parameter(value, type, options);
  return is_number ? text : quote_text(text);
}

}  // namespace

std::string parameter_text(const Value& value, const Type& type, const CastOptions& options) {
  const Type& plain = types::unwrapped(type);
  if (value.is_null()) return std::string(null_parameter);
  return is_list(plain) ? list_text(value, plain, options) : escape_parameter(scalar_parameter(value, plain, options));
}

std::string escape_parameter(std::string_view bytes) {
  const std::string quoted = quote_text(bytes);
  return quoted.substr(1, quoted.size() - 2);
}

std::string unescape_parameter(std::string_view text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(unescape_backslashes(text, bytes.data()) - bytes.data());
  return bytes;
}

Value cast_value(const Value& value, const Type& type, const CastOptions& options) {
  return cast(column_with(value, value.type()), type, options).at(0);
}

}  // namespace colwire::client
