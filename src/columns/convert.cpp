#include "columns/convert.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/fail.hpp"
#include "base/scalar_text.hpp"
#include "states/scanner.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire {
namespace {

[[noreturn]] void fail_conversion(const Type& from, const Type& to) {
  const std::string what = from.kind() == TypeKind::nothing ? "NULL" : "a value of type " + excerpt(from.name());
  fail(ErrorCode::type_mismatch, "cannot put {} into {}", what, excerpt(to.name()));
}

/// What the number behind a type counts. Types of one measure convert into each other by their scales.
enum class Measure { none, amount, days, instant, duration, code };

Measure measure_of(TypeKind kind) {
  switch (kind) {
    case TypeKind::boolean:
    case TypeKind::decimal: return Measure::amount;
    case TypeKind::date:
    case TypeKind::date32: return Measure::days;
    case TypeKind::datetime:
    case TypeKind::datetime64: return Measure::instant;
    case TypeKind::time:
    case TypeKind::time64: return Measure::duration;
    case TypeKind::interval:
    case TypeKind::ipv4:
    case TypeKind::enum8:
    case TypeKind::enum16: return Measure::code;
    default: return is_integer(kind) ? Measure::amount : Measure::none;
  }
}

Magnitude number_of(const Type& type, std::string_view bytes) {
  return Magnitude::from_bytes(bytes, is_signed_integer(type.stored_as()));
}

std::string decimal_text(const Magnitude& number, unsigned scale) {
  std::array<char, max_scalar_text> text{};
  return {text.data(), write_decimal(text.data(), number, scale)};
}

bool rescale(Magnitude& number, unsigned from, unsigned to) {
  for (; from < to; ++from) {
    if (!number.multiply_add(10, 0)) return false;
  }
  for (; from > to; --from) {
    if (number.divide(10) != 0) return false;
  }
  return true;
}

bool within_type(const Magnitude& number, const Type& type, const char* stored) {
  if (type.kind() == TypeKind::boolean) return static_cast<std::uint8_t>(*stored) <= 1;
  if (is_enum(type.kind())) {
    return type.enum_label(type.width() == 1 ? load<std::int8_t>(stored) : load<std::int16_t>(stored)).has_value();
  }
  Magnitude::DigitBuffer buffer;
  return type.kind() != TypeKind::decimal || number.digits(buffer).size() <= type.precision();
}

void convert_exact(const Type& from, std::string_view bytes, const Type& to, char* out) {
  const Measure source = measure_of(from.kind());
  const Measure target = measure_of(to.kind());
  const bool same_measure = source == target && source != Measure::code;
  if (source == Measure::none || target == Measure::none ||
      !(same_measure || is_integer(from.kind()) || is_integer(to.kind()))) {
    fail_conversion(from, to);
  }
  Magnitude number = number_of(from, bytes);
  if ((same_measure && !rescale(number, from.scale(), to.scale())) ||
      !number.to_bytes(out, to.width(), is_signed_integer(to.stored_as())) || !within_type(number, to, out)) {
    fail(ErrorCode::type_mismatch, "{} does not fit in {}", decimal_text(number_of(from, bytes), from.scale()),
         excerpt(to.name()));
  }
}

void convert_to_float(const Type& from, std::string_view bytes, const Type& to, char* out) {
  double value = 0;
  if (from.kind() == TypeKind::float64) {
    value = load<double>(bytes.data());
  } else if (is_float(from.kind())) {
    value = from.kind() == TypeKind::float32 ? load<float>(bytes.data()) : load<BFloat16>(bytes.data()).to_float();
  } else if (measure_of(from.kind()) == Measure::amount) {
    const std::string text = decimal_text(number_of(from, bytes), from.scale());
    std::from_chars(text.data(), text.data() + text.size(), value);
  } else {
    fail_conversion(from, to);
  }
  if (to.kind() == TypeKind::float64) return void(store(out, value));
  const auto narrow = static_cast<float>(value);
  if (std::isinf(narrow) && !std::isinf(value))
    fail(ErrorCode::type_mismatch, "{} does not fit in {}", value, to.name());
  to.kind() == TypeKind::float32 ? store(out, narrow) : store(out, BFloat16::from_float(narrow));
}

void convert_text(std::string_view text, const Type& to, char* out) {
  if (is_enum(to.kind())) {
    const std::optional<std::int16_t> value = to.enum_value(text);
    if (!value) fail(ErrorCode::type_mismatch, "{} is not an item of {}", excerpt(text), excerpt(to.name()));
    std::memcpy(out, &*value, to.width());
    return;
  }
  if (text.size() > to.width()) fail(ErrorCode::type_mismatch, "{} does not fit in {}", excerpt(text), to.name());
  std::fill(std::copy(text.begin(), text.end(), out), out + to.width(), '\0');
}

bool is_text(TypeKind kind) { return kind == TypeKind::string || kind == TypeKind::fixed_string || is_enum(kind); }

void append_state(Builder& builder, const Value& value) {
  const Type& type = builder.type();
  if (value.type() != type) {
    if (value.type().kind() != TypeKind::string) fail_conversion(value.type(), type);
    // A state that is too short or too long would shift every later byte of the stream.
    const states::Scanner::Step step = states::Scanner(type).scan(value.bytes());
    if (!step.done || step.consumed != value.bytes().size()) {
      fail(ErrorCode::type_mismatch, "these {} bytes are not one state of {}", value.bytes().size(),
           excerpt(type.name()));
    }
  }
  builder.append_bytes(value.bytes());
}

void append_alternative(Builder& builder, const Value& value) {
  const Type& type = builder.type();
  if (type.kind() == TypeKind::dynamic) return append_value(builder.alternative(value.type()), value);
  const auto exact = std::ranges::find(type.children(), value.type());
  if (exact != type.children().end()) return append_value(builder.alternative(exact - type.children().begin()), value);
  const std::size_t rows = builder.size();
  for (std::size_t i = 0; i < type.children().size(); ++i) {
    try {
      return append_value(builder.alternative(i), value);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::type_mismatch) throw;
      builder.truncate(rows);
    }
  }
  fail_conversion(value.type(), type);
}

/// The position in `given` of each of `wanted`. Empty unless they are the same names in another order.
std::vector<std::size_t> reordering(std::span<const std::string> given, std::span<const std::string> wanted) {
  if (given.size() != wanted.size() || std::ranges::equal(given, wanted)) return {};
  const NameIndex index(given);
  std::vector<std::size_t> positions;
  for (const std::string& name : wanted) {
    if (positions.emplace_back(index.find(name)) == index.size()) return {};
  }
  return positions;
}

/// Elements go by name where both tuples have the same names, and otherwise by position.
void append_elements(Builder& builder, const Value& tuple) {
  const std::vector<std::size_t> from =
      reordering(types::unwrapped(tuple.type()).child_names(), builder.value_type().child_names());
  for (std::size_t i = 0; i < tuple.items().size(); ++i) {
    append_value(builder.child(i), tuple.items()[from.empty() ? i : from[i]]);
  }
  builder.end_tuple();
}

void append_members(Builder& builder, const Value& object, const std::string& prefix) {
  for (std::size_t i = 0; i < object.items().size(); ++i) {
    const Value& member = object.items()[i];
    const std::string path = prefix + object.names()[i];
    const bool typed = builder.is_typed_path(path);
    if (!typed && member.type().kind() == TypeKind::json) {
      append_members(builder, member, path + '.');
    } else if (!member.is_null()) {
      append_value(builder.path(path), member);
    }
  }
}

}  // namespace

void convert_scalar(const Type& from, std::string_view bytes, const Type& to, char* out) {
  const bool aliases = from.kind() == to.kind() && (to.kind() == TypeKind::uuid || to.kind() == TypeKind::ipv6);
  if (from == to || aliases) {
    std::memcpy(out, bytes.data(), to.width());
  } else if (is_text(from.kind()) && !is_enum(from.kind()) && is_text(to.kind())) {
    convert_text(bytes, to, out);
  } else if (is_float(to.kind())) {
    convert_to_float(from, bytes, to, out);
  } else {
    convert_exact(from, bytes, to, out);
  }
}

void append_value(Builder& builder, const Value& value) {
  const Type& to = builder.value_type();
  const Type& from = types::unwrapped(value.type());
  if (value.is_null()) {
    if (!to.admits_null() && to.kind() != TypeKind::nothing) fail_conversion(from, to);
    return builder.append_default();
  }
  switch (to.layout()) {
    case Layout::nullable: return append_value(builder.present(), value);
    case Layout::variant: return append_alternative(builder, value);
    case Layout::fixed:
      if (is_enum(from.kind()) && is_text(to.kind()) && from != to) return append_value(builder, value.string());
      return convert_scalar(from, value.bytes(), to, builder.extend_fixed());
    case Layout::string:
      if (to.kind() == TypeKind::aggregate_function) return append_state(builder, value);
      if (!is_text(from.kind())) break;
      return builder.append_bytes(value.string());
    case Layout::array:
      if (from.layout() != Layout::array) break;
      for (const Value& item : value.items()) append_value(builder.child(0), item);
      return builder.end_array();
    case Layout::tuple:
      if (from.layout() != Layout::tuple || value.items().size() != to.children().size()) break;
      return append_elements(builder, value);
    case Layout::object:
      if (from.layout() != Layout::object) break;
      append_members(builder, value, "");
      return builder.end_object();
    case Layout::dictionary: break;
  }
  fail_conversion(from, to);
}

}  // namespace colwire
