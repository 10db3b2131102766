// What typed reading does out of line. cast/counts.cpp has the rules for counts.

#include <colwire/detail/access.hpp>

#include <algorithm>

#include "base/fail.hpp"
#include "columns/cell.hpp"
#include "types/kind_table.hpp"

namespace colwire::detail {

void require_real_within(const Type& type, TypeKind kind) {
  if (!is_float(type.kind()) || type.width() > facts(kind).width) require_scalar(type, kind);
}

void require_string(const Type& type, Match match) {
  if (type.layout() == Layout::string || type.kind() == TypeKind::fixed_string) return;
  if (!is_enum(type.kind()) || match == Match::closest) fail_mismatch(type, "a string");
}

Words::Words(const Type& type)
    : width_(std::min(type.width(), sizeof(std::uint64_t))),
      mask_(UINT64_MAX >> (64 - 8 * width_)),
      sign_bit_(is_signed_integer(type.stored_as()) ? mask_ / 2 + 1 : 0) {}

bool is_null_at(const Column& column, std::size_t row) {
  const Type& type = column.type();
  return type.kind() == TypeKind::nothing || (type.layout() == Layout::variant && !alternative_at(column, row));
}

void fail_undeclared(const Type& enumeration, std::int16_t number) {
  fail(ErrorCode::corrupt, "{} is not a value of {}", number, excerpt(enumeration.name()));
}

void fail_length(std::size_t expected, std::size_t found) {
  fail(ErrorCode::type_mismatch, "expected {} items for a std::array, found {}", expected, found);
}

void fail_repeated_key() {
  fail(ErrorCode::type_mismatch,
       "a key appears twice, and the container would keep only one; read it as a std::vector");
}

void fail_null_variant() {
  fail(ErrorCode::type_mismatch, "cannot put NULL into a std::variant that has no std::monostate");
}

}  // namespace colwire::detail
