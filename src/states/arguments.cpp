#include "states/arguments.hpp"

#include "base/split.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire::states {

const Type& first_of(const Call& call, std::size_t count) {
  require_known(call.arguments.size() == count);
  return call.arguments.front();
}

std::int64_t integer(const Parameter& parameter) {
  const std::optional<std::int64_t> value = parse_number<std::int64_t>(parameter.text);
  require_known(value.has_value());
  return *value;
}

bool is_number(const Type& type) {
  return is_integer(type.kind()) || is_float(type.kind()) || type.kind() == TypeKind::boolean;
}

bool is_kept_raw(const Type& type) {
  const TypeKind kind = type.kind();
  return is_number(type) || is_enum(kind) || kind == TypeKind::date || kind == TypeKind::datetime ||
         kind == TypeKind::ipv4;
}

std::size_t number_width(const Type& type) {
  require_known(is_number(type) || is_enum(type.kind()));
  return type.width();
}

std::size_t arithmetic_width(const Type& type) {
  return type.kind() == TypeKind::decimal ? type.width() : number_width(type);
}

std::size_t ordered_width(const Type& type) {
  const bool is_time = type.kind() >= TypeKind::date && type.kind() <= TypeKind::time64;
  return is_time ? type.width() : arithmetic_width(type);
}

Type widened(const Type& type) {
  if (type.kind() == TypeKind::nullable) return types::nullable(widened(type.child(0)));
  if (type.kind() == TypeKind::decimal) return type.width() < 16 ? types::decimal(38, type.scale()) : type;
  if (!is_number(type) || type.width() >= 8) return type;
  if (is_float(type.kind())) return types::plain(TypeKind::float64);
  return types::plain(is_signed_integer(type.kind()) ? TypeKind::int64 : TypeKind::uint64);
}

Shape row_form(const Type& type) {
  switch (type.kind()) {
    case TypeKind::string: return string();
    case TypeKind::nullable: return sequence({number(1), choice({{0, 0, row_form(type.child(0))}, {1, 1, {}}})});
    case TypeKind::low_cardinality: return row_form(type.child(0));
    case TypeKind::array:
    case TypeKind::map: return list(row_form(type.child(0)));
    case TypeKind::tuple: {
      Shape elements;
      for (const Type& element : type.children()) append(elements, row_form(element));
      return elements;
    }
    default:
      require_known(type.layout() == Layout::fixed && type.kind() != TypeKind::nothing);
      return bytes(type.width());
  }
}

Shape single_value(const Type& type) {
  if (type.kind() != TypeKind::string) return optional(row_form(type));
  // A signed size that counts a trailing NUL, or -1.
  return sequence({number(4), choice({{0, 0x7fff'ffff, repeated(bytes(1))}, {0xffff'ffff, 0xffff'ffff, {}}})});
}

}  // namespace colwire::states
