#pragma once

#include <colwire/limits.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace colwire {

/// The families of ClickHouse types. An alias has the kind of what it stands for: `Point` is a `tuple`,
/// `Nested` an `array`, `Geometry` a `variant`, `SimpleAggregateFunction(f, T)` whatever `T` is.
/// Later releases may add kinds.
enum class TypeKind {
  // clang-format off
  nothing, boolean,
  uint8, uint16, uint32, uint64, uint128, uint256,
  int8, int16, int32, int64, int128, int256,
  bfloat16, float32, float64, decimal,
  date, date32, datetime, datetime64, time, time64, interval,
  uuid, ipv4, ipv6, enum8, enum16, string, fixed_string,
  nullable, array, tuple, map, low_cardinality, variant, dynamic, json, qbit, aggregate_function,
  // clang-format on
};

/// How a `Column` holds the values of a type. See `Column` for the parts of each.
enum class Layout { fixed, string, nullable, array, tuple, dictionary, variant, object };

/// One `'label' = value` of an Enum.
struct EnumItem {
  std::string label;
  std::int16_t value = 0;
};

struct TypeNode;

/// A ClickHouse type: an immutable tree that is cheap to copy and safe to share between threads. What it returns
/// is valid while a copy of it lives. A parameter that its kind lacks is 0 or empty.
class Type {
 public:
  /// `Nothing`.
  Type();

  /// Reads any spelling that ClickHouse reads, SQL aliases included. Throws for any other.
  static Type parse(std::string_view text, const Limits& limits = {});

  /// The canonical name, exactly as ClickHouse writes it. Labels may make it invalid UTF-8.
  const std::string& name() const;

  /// Which type this is, without its parameters, and how a column of it is held.
  TypeKind kind() const;
  Layout layout() const;

  /// Bytes per value in the fixed layout, or else 0.
  std::size_t width() const;

  /// The number type behind a date, time, decimal, enum, Bool or IPv4; for all others, `kind()`.
  TypeKind stored_as() const;

  /// Whether a value can be NULL: `Nullable`, `LowCardinality(Nullable)`, `Variant` and `Dynamic`.
  bool admits_null() const;

  /// The types inside: the one of a Nullable, Array, LowCardinality or QBit; a Map's `Tuple(keys K, values V)`;
  /// a Tuple's elements; a Variant's alternatives; JSON's typed paths; an AggregateFunction's arguments.
  std::span<const Type> children() const;

  /// @pre `index < children().size()`.
  const Type& child(std::size_t index) const { return children()[index]; }

  /// The names of a named Tuple's elements or of JSON's typed paths; otherwise empty.
  std::span<const std::string> child_names() const;

  unsigned precision() const;     ///< Of a Decimal.
  unsigned scale() const;         ///< Digits after the point in a Decimal, DateTime64 or Time64.
  std::size_t dimension() const;  ///< Of a QBit.

  /// Of a DateTime or DateTime64; empty if the type leaves it to the session.
  const std::string& timezone() const;

  /// An Enum's items in order of value, and look-ups in them.
  std::span<const EnumItem> enum_items() const;
  std::optional<std::string_view> enum_label(std::int64_t value) const;
  std::optional<std::int16_t> enum_value(std::string_view label) const;

  /// By name, so an alias differs from what it stands for.
  friend bool operator==(const Type& a, const Type& b) { return a.node_ == b.node_ || a.name() == b.name(); }

  /// For the library's own use, and no part of its promise.
  explicit Type(std::shared_ptr<const TypeNode> node) : node_(std::move(node)) {}
  const TypeNode& node() const { return *node_; }

 private:
  std::shared_ptr<const TypeNode> node_;
};

}  // namespace colwire
#pragma GCC visibility pop
