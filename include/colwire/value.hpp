#pragma once

#include <colwire/column.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)
namespace colwire {
namespace detail {

/// Throws for a null pointer.
std::string_view text_at(const char* text);

}  // namespace detail

/// One value of any type, which owns its data: the slow and general way in and out of a column.
/// Its type is never Nullable, Variant or Dynamic, but that of what they held. NULL has the type `Nothing`.
/// What it returns is valid while it lives. Threads may share one.
class Value {
 public:
  /// NULL, a String, or the type that a `Scalar` stands for.
  Value() = default;
  Value(std::nullopt_t /*null*/) {}
  Value(std::string_view text) : Value(TypeKind::string, text) {}
  Value(const std::string& text) : Value(std::string_view(text)) {}
  Value(const char* text) : Value(detail::text_at(text)) {}

  template <Scalar T>
  Value(const T& scalar) : Value(detail::kind_of<T>(), {reinterpret_cast<const char*>(&scalar), sizeof(T)}) {}

  /// The types of these follow from their parts. Items of mixed types make an `Array(Dynamic)`.
  static Value array(std::vector<Value> items);
  static Value tuple(std::vector<Value> elements);
  static Value map(std::vector<std::pair<Value, Value>> entries);

  /// A JSON value. Names may be dotted paths, and members may be objects.
  static Value object(std::vector<std::pair<std::string, Value>> members);

  /// A NULL has the type `Nothing`, whatever column it came from.
  const Type& type() const COLWIRE_DETAIL_BORROWS { return type_; }
  bool is_null() const { return type_.kind() == TypeKind::nothing; }

  /// The same value in another type, as by `cast` with its default options: `Value(19000).to(date)`.
  Value to(const Type& type) const;

  /// The value as a `T`, if it has that exactly; only a float is rounded. A date, time or enum gives its number.
  template <Scalar T>
  T get() const {
    T scalar{};
    convert(detail::kind_of<T>(), reinterpret_cast<char*>(&scalar));
    return scalar;
  }

  /// The bytes of a String, FixedString or aggregate state, or an Enum's label.
  std::string_view string() const COLWIRE_DETAIL_BORROWS;

  /// The wire's bytes of a fixed-width value or a string.
  std::string_view bytes() const COLWIRE_DETAIL_BORROWS { return bytes_; }

  /// An array's items, a tuple's elements, a map's (key, value) tuples, or an object's values.
  std::span<const Value> items() const COLWIRE_DETAIL_BORROWS { return items_; }

  /// The names of `items()`: a named tuple's elements, or an object's paths. From a column they are flat and sorted.
  std::span<const std::string> names() const COLWIRE_DETAIL_BORROWS;

  /// The item called `name`, or null.
  const Value* find(std::string_view name) const COLWIRE_DETAIL_BORROWS;

  /// Equal in type and in every bit.
  friend bool operator==(const Value&, const Value&) = default;

 private:
  friend class Column;

  Value(TypeKind kind, std::string_view bytes);
  Value(Type type, std::vector<Value> items, std::vector<std::string> paths = {});
  void convert(TypeKind kind, char* out) const;

  Type type_;
  std::string bytes_;
  std::vector<Value> items_;
  std::vector<std::string> paths_;
};

/// As ClickHouse prints it in TSVRaw: `2024-03-15`, `[1,2]`, and `\N` for NULL. Times without a zone are UTC.
/// For many values use formats.hpp, which is far faster.
std::string to_string(const Value& value);

}  // namespace colwire
#pragma GCC visibility pop
