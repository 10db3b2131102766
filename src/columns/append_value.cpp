#include "columns/append_value.hpp"

#include <colwire/detail/access.hpp>

#include <algorithm>

#include "base/fail.hpp"
#include "states/scanner.hpp"

namespace colwire {
namespace {

void append_members(Builder& builder, const Value& object, const std::string& prefix) {
  for (std::size_t i = 0; i < object.items().size(); ++i) {
    const Value& member = object.items()[i];
    const std::string path = prefix + object.names()[i];
    if (!builder.is_typed_path(path) && member.type().kind() == TypeKind::json) {
      append_members(builder, member, path + '.');
    } else if (!member.is_null()) {
      append_value(builder.path(path), member);
    }
  }
}

Builder& alternative_for(Builder& variant, const Type& type) {
  if (variant.type().kind() == TypeKind::dynamic) return variant.alternative(type);
  const std::span<const Type> alternatives = variant.type().children();
  return variant.alternative(std::ranges::find(alternatives, type) - alternatives.begin());
}

}  // namespace

void append_value(Builder& builder, const Value& value) {
  if (value.is_null()) return builder.append_default();
  switch (builder.value_type().layout()) {
    case Layout::nullable: return append_value(builder.present(), value);
    case Layout::variant: return append_value(alternative_for(builder, value.type()), value);
    case Layout::array:
      for (const Value& item : value.items()) append_value(builder.child(0), item);
      return builder.end_array();
    case Layout::tuple:
      for (std::size_t i = 0; i < value.items().size(); ++i) append_value(builder.child(i), value.items()[i]);
      return builder.end_tuple();
    case Layout::object: append_members(builder, value, ""); return builder.end_object();
    default:
      if (builder.value_type().kind() == TypeKind::aggregate_function) return append_state(builder, value.bytes());
      return builder.append_bytes(value.bytes());
  }
}

void append_state(Builder& builder, std::string_view bytes) {
  // A state that is too short or too long would shift every later byte of the stream.
  const states::Scanner::Step step = states::Scanner(builder.type()).scan(bytes);
  if (!step.done || step.consumed != bytes.size()) {
    fail(ErrorCode::type_mismatch, "these {} bytes are not one state of {}", bytes.size(),
         excerpt(builder.type().name()));
  }
  builder.append_bytes(bytes);
}

std::string_view label_of(const Type& enumeration, std::int16_t number) {
  if (const std::optional<std::string_view> label = enumeration.enum_label(number)) return *label;
  detail::fail_undeclared(enumeration, number);
}

}  // namespace colwire
