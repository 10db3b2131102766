#pragma once

#include <colwire/value.hpp>
#include <colwire/view.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

// How builder.hpp appends each shape of C++ value to a column.

namespace colwire {

class Builder;  // The library's own.

namespace detail {

struct TextParser;

/// One node of a column under construction. It passes over a Nullable around the values, and marks them present.
class Slot {
 public:
  explicit Slot(Builder& builder);

  const Type& type() const;
  Slot child(std::size_t index) const;
  void require_nullable() const;

  void push_null();
  void push_scalars(const void* values, std::size_t count);
  void push_string(std::string_view text);
  void push_value(const Value& value);
  void end_row();  ///< Of an array or a tuple.

 private:
  void mark_present(std::size_t count);

  Builder* outer_;
  Builder* values_;
};

/// Writes rows of a column from C++ values: the mirror of `Access`.
template <typename T>
struct Push;

template <Scalar T>
struct Push<T> {
  explicit Push(Slot target) : slot(target) { require_scalar(slot.type(), kind_of<T>()); }
  void operator()(const T& value) { slot.push_scalars(&value, 1); }

  /// Another number does not wrap: what an integer `T` cannot hold is refused as a `Value` is.
  template <Scalar U>
  requires std::integral<T>
  void operator()(const U& value) {
    if constexpr (std::integral<U>) {
      if (std::cmp_equal(+static_cast<T>(value), +value)) return (*this)(static_cast<T>(value));
    }
    slot.push_value(value);
  }

  Slot slot;
};

template <>
struct Push<std::string_view> {
  explicit Push(Slot target) : slot(target) {
    const Type& type = slot.type();
    const bool named = type.kind() == TypeKind::fixed_string || !type.enum_items().empty();
    if (!named && type.layout() != Layout::string) fail_mismatch(type, "a string");
  }
  void operator()(std::string_view text) { slot.push_string(text); }
  Slot slot;
};

template <>
struct Push<Value> {
  explicit Push(Slot target) : slot(target) {}
  void operator()(const Value& value) { slot.push_value(value); }
  Slot slot;
};

template <typename T>
struct Push<std::optional<T>> {
  explicit Push(Slot target) : slot(target), inner(target) { slot.require_nullable(); }

  template <typename U>
  void operator()(const U& value) {
    if constexpr (std::same_as<U, std::nullopt_t>) {
      slot.push_null();
    } else if constexpr (requires { value.has_value(); }) {
      value.has_value() ? inner(*value) : slot.push_null();
    } else {
      inner(value);
    }
  }

  Slot slot;
  Push<T> inner;
};

template <typename T>
struct Push<List<T>> {
  explicit Push(Slot target) : slot(target), items(items_of(target)) {}

  template <typename Range>
  void operator()(const Range& range) {
    for (const auto& item : range) items(item);
    slot.end_row();
  }

  static Slot items_of(Slot array) {
    if (array.type().layout() != Layout::array) fail_mismatch(array.type(), "a list");
    return array.child(0);
  }

  Slot slot;
  Push<T> items;
};

template <typename... Ts>
struct Push<std::tuple<Ts...>> {
  explicit Push(Slot target) : slot(target), elements(make(target, std::index_sequence_for<Ts...>())) {}

  template <typename Tuple>
  void operator()(const Tuple& tuple) {
    std::apply([&](auto&... push) { std::apply([&](const auto&... value) { (push(value), ...); }, tuple); }, elements);
    slot.end_row();
  }

  template <std::size_t... I>
  static std::tuple<Push<Ts>...> make(Slot tuple, std::index_sequence<I...> /*positions*/) {
    require_tuple(tuple.type(), sizeof...(Ts));
    return std::tuple<Push<Ts>...>(Push<Ts>(tuple.child(I))...);
  }

  Slot slot;
  std::tuple<Push<Ts>...> elements;
};

template <typename K, typename V>
struct Push<std::pair<K, V>> : Push<std::tuple<K, V>> {
  using Push<std::tuple<K, V>>::Push;
};

}  // namespace detail

}  // namespace colwire
