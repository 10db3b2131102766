#pragma once

#include <colwire/column.hpp>
#include <colwire/detail/cells.hpp>
#include <colwire/value.hpp>

#include <cstddef>
#include <cstring>
#include <optional>
#include <tuple>
#include <utility>

// How view.hpp reads each shape of C++ value from a column.

namespace colwire {

template <typename T>
class List;

namespace detail {

/// Only for the fixed and the string layout does the result mean anything.
Cells cells_of(const Column& column);

/// Reads rows of a column as `T`. Specialised below for each shape.
template <typename T>
class Access;

/// Follows a dictionary's keys, if the column has one.
class Keyed {
 protected:
  explicit Keyed(const Column& column)
      : keyed_(column.type().layout() == Layout::dictionary),
        keys_(column.indexes()),
        values_(keyed_ ? &column.child(0) : &column) {}

  const Column& values() const { return *values_; }
  std::size_t position(std::size_t row) const { return keyed_ ? keys_[row] : row; }

 private:
  bool keyed_;
  Indexes keys_;
  const Column* values_;
};

template <Scalar T>
class Access<T> : Keyed {
  // A Bool's byte may be any number, which a `bool` must not be.
  using Stored = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;

 public:
  explicit Access(const Column& column) : Keyed(column), bytes_(cells_of(values()).bytes) {
    require_scalar(values().type(), kind_of<Stored>());
  }

  T operator()(std::size_t row) const {
    Stored value{};
    std::memcpy(static_cast<void*>(&value), bytes_ + position(row) * sizeof(Stored), sizeof(Stored));
    return static_cast<T>(value);
  }

 private:
  const char* bytes_;
};

template <>
class Access<std::string_view> : Keyed {
 public:
  explicit Access(const Column& column) : Keyed(column), cells_(cells_of(values())) {
    const Type& type = values().type();
    if (type.layout() != Layout::string && type.kind() != TypeKind::fixed_string) fail_mismatch(type, "a string");
  }

  std::string_view operator()(std::size_t row) const { return cells_[position(row)]; }

 private:
  Cells cells_;
};

template <typename T>
class Access<std::optional<T>> : Keyed {
 public:
  explicit Access(const Column& column)
      : Keyed(column),
        null_map_(values().null_map()),
        inner_(values().type().layout() == Layout::nullable ? values().child(0) : values()) {}

  std::optional<T> operator()(std::size_t row) const {
    const std::size_t at = position(row);
    if (!null_map_.empty() && null_map_[at] != 0) return std::nullopt;
    return inner_(at);
  }

 private:
  std::span<const std::uint8_t> null_map_;
  Access<T> inner_;
};

template <typename T>
class Access<List<T>> {
 public:
  explicit Access(const Column& column) : offsets_(column.offsets().data()), items_(items_of(column)) {}
  List<T> operator()(std::size_t row) const { return {items_, offsets_[row], offsets_[row + 1]}; }

 private:
  static const Column& items_of(const Column& column) {
    if (column.type().layout() != Layout::array) fail_mismatch(column.type(), "a list");
    return column.child(0);
  }

  const std::uint64_t* offsets_;
  Access<T> items_;
};

/// Throws `type_mismatch` unless `type` is a Tuple of `size` elements.
void require_tuple(const Type& type, std::size_t size);

template <typename Result, typename... Ts>
class TupleAccess {
 public:
  explicit TupleAccess(const Column& column) : elements_(make(column, std::index_sequence_for<Ts...>())) {}

  Result operator()(std::size_t row) const {
    return std::apply([&](const auto&... element) { return Result(element(row)...); }, elements_);
  }

 private:
  template <std::size_t... I>
  static std::tuple<Access<Ts>...> make(const Column& column, std::index_sequence<I...> /*positions*/) {
    require_tuple(column.type(), sizeof...(Ts));
    return std::tuple<Access<Ts>...>(Access<Ts>(column.child(I))...);
  }

  std::tuple<Access<Ts>...> elements_;
};

template <typename... Ts>
class Access<std::tuple<Ts...>> : public TupleAccess<std::tuple<Ts...>, Ts...> {
  using TupleAccess<std::tuple<Ts...>, Ts...>::TupleAccess;
};

template <typename K, typename V>
class Access<std::pair<K, V>> : public TupleAccess<std::pair<K, V>, K, V> {
  using TupleAccess<std::pair<K, V>, K, V>::TupleAccess;
};

template <>
class Access<Value> {
 public:
  explicit Access(const Column& column) : column_(&column) {}
  Value operator()(std::size_t row) const { return column_->at(row); }

 private:
  const Column* column_;
};

}  // namespace detail

}  // namespace colwire
