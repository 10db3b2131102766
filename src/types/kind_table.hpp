#pragma once

#include <colwire/type.hpp>

#include <array>
#include <cstdint>
#include <string_view>

// A switch that decides what a layer does with a type has no `default`, so that a new kind does not compile until each
// layer has it. These stand for the cases that most layers treat alike: `case COLWIRE_INTEGER_KINDS: ...`.
// clang-format off
#define COLWIRE_INTEGER_KINDS                                                                                        \
  TypeKind::uint8: case TypeKind::uint16: case TypeKind::uint32: case TypeKind::uint64: case TypeKind::uint128:      \
  case TypeKind::uint256: case TypeKind::int8: case TypeKind::int16: case TypeKind::int32: case TypeKind::int64:     \
  case TypeKind::int128: case TypeKind::int256

#define COLWIRE_FIXED_WIDTH_KINDS                                                                                    \
  COLWIRE_INTEGER_KINDS: case TypeKind::nothing: case TypeKind::boolean: case TypeKind::bfloat16:                    \
  case TypeKind::float32: case TypeKind::float64: case TypeKind::decimal: case TypeKind::date: case TypeKind::date32: \
  case TypeKind::datetime: case TypeKind::datetime64: case TypeKind::time: case TypeKind::time64:                    \
  case TypeKind::interval: case TypeKind::uuid: case TypeKind::ipv4: case TypeKind::ipv6: case TypeKind::enum8:      \
  case TypeKind::enum16: case TypeKind::fixed_string

#define COLWIRE_COMPOSITE_KINDS                                                                                      \
  TypeKind::nullable: case TypeKind::array: case TypeKind::tuple: case TypeKind::map:                                \
  case TypeKind::low_cardinality: case TypeKind::variant: case TypeKind::dynamic: case TypeKind::json:               \
  case TypeKind::qbit
// clang-format on

namespace colwire {

/// What all types of one kind share.
struct KindFacts {
  TypeKind kind;
  std::string_view name;
  Layout layout;
  std::uint8_t width;  // 0 if it varies or depends on the type's arguments.
  TypeKind stored_as;
  std::uint8_t binary_tag;  // Of the plainest form, where there are several.
  bool plain;               // The name alone, or the tag alone, is a whole type.
};

inline constexpr auto kind_table = [] {
  using K = TypeKind;
  constexpr Layout fixed = Layout::fixed;
  return std::to_array<KindFacts>({
      {K::nothing, "Nothing", fixed, 1, K::nothing, 0x00, true},
      {K::boolean, "Bool", fixed, 1, K::uint8, 0x2d, true},
      {K::uint8, "UInt8", fixed, 1, K::uint8, 0x01, true},
      {K::uint16, "UInt16", fixed, 2, K::uint16, 0x02, true},
      {K::uint32, "UInt32", fixed, 4, K::uint32, 0x03, true},
      {K::uint64, "UInt64", fixed, 8, K::uint64, 0x04, true},
      {K::uint128, "UInt128", fixed, 16, K::uint128, 0x05, true},
      {K::uint256, "UInt256", fixed, 32, K::uint256, 0x06, true},
      {K::int8, "Int8", fixed, 1, K::int8, 0x07, true},
      {K::int16, "Int16", fixed, 2, K::int16, 0x08, true},
      {K::int32, "Int32", fixed, 4, K::int32, 0x09, true},
      {K::int64, "Int64", fixed, 8, K::int64, 0x0a, true},
      {K::int128, "Int128", fixed, 16, K::int128, 0x0b, true},
      {K::int256, "Int256", fixed, 32, K::int256, 0x0c, true},
      {K::bfloat16, "BFloat16", fixed, 2, K::bfloat16, 0x31, true},
      {K::float32, "Float32", fixed, 4, K::float32, 0x0d, true},
      {K::float64, "Float64", fixed, 8, K::float64, 0x0e, true},
      {K::decimal, "Decimal", fixed, 0, K::decimal, 0x19, false},
      {K::date, "Date", fixed, 2, K::uint16, 0x0f, true},
      {K::date32, "Date32", fixed, 4, K::int32, 0x10, true},
      {K::datetime, "DateTime", fixed, 4, K::uint32, 0x11, true},
      {K::datetime64, "DateTime64", fixed, 8, K::int64, 0x13, false},
      {K::time, "Time", fixed, 4, K::int32, 0x32, true},
      {K::time64, "Time64", fixed, 8, K::int64, 0x34, false},
      {K::interval, "Interval", fixed, 8, K::int64, 0x22, false},
      {K::uuid, "UUID", fixed, 16, K::uuid, 0x1d, true},
      {K::ipv4, "IPv4", fixed, 4, K::uint32, 0x28, true},
      {K::ipv6, "IPv6", fixed, 16, K::ipv6, 0x29, true},
      {K::enum8, "Enum8", fixed, 1, K::int8, 0x17, false},
      {K::enum16, "Enum16", fixed, 2, K::int16, 0x18, false},
      {K::string, "String", Layout::string, 0, K::string, 0x15, true},
      {K::fixed_string, "FixedString", fixed, 0, K::fixed_string, 0x16, false},
      {K::nullable, "Nullable", Layout::nullable, 0, K::nullable, 0x23, false},
      {K::array, "Array", Layout::array, 0, K::array, 0x1e, false},
      {K::tuple, "Tuple", Layout::tuple, 0, K::tuple, 0x1f, false},
      {K::map, "Map", Layout::array, 0, K::map, 0x27, false},
      {K::low_cardinality, "LowCardinality", Layout::dictionary, 0, K::low_cardinality, 0x26, false},
      {K::variant, "Variant", Layout::variant, 0, K::variant, 0x2a, false},
      {K::dynamic, "Dynamic", Layout::variant, 0, K::dynamic, 0x2b, false},
      {K::json, "JSON", Layout::object, 0, K::json, 0x30, false},
      {K::qbit, "QBit", Layout::array, 0, K::qbit, 0x36, false},
      {K::aggregate_function, "AggregateFunction", Layout::string, 0, K::aggregate_function, 0x25, false},
  });
}();

constexpr const KindFacts& facts(TypeKind kind) { return kind_table[static_cast<std::size_t>(kind)]; }

static_assert(
    [] {
      for (const KindFacts& row : kind_table) {
        if (&facts(row.kind) != &row) return false;
      }
      return true;
    }(),
    "the table must follow the order of TypeKind");

constexpr bool is_a_kind(std::size_t number) {
  switch (static_cast<TypeKind>(number)) {
    case COLWIRE_FIXED_WIDTH_KINDS:
    case COLWIRE_COMPOSITE_KINDS:
    case TypeKind::string:
    case TypeKind::aggregate_function: return true;
  }
  return false;
}
static_assert(!is_a_kind(kind_table.size()), "the table must have a row for each TypeKind");

constexpr bool is_unsigned_integer(TypeKind kind) { return kind >= TypeKind::uint8 && kind <= TypeKind::uint256; }
constexpr bool is_signed_integer(TypeKind kind) { return kind >= TypeKind::int8 && kind <= TypeKind::int256; }
constexpr bool is_integer(TypeKind kind) { return is_unsigned_integer(kind) || is_signed_integer(kind); }
constexpr bool is_float(TypeKind kind) { return kind >= TypeKind::bfloat16 && kind <= TypeKind::float64; }
constexpr bool is_enum(TypeKind kind) { return kind == TypeKind::enum8 || kind == TypeKind::enum16; }

}  // namespace colwire
