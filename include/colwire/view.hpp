#pragma once

#include <colwire/column.hpp>
#include <colwire/detail/access.hpp>

#include <compare>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>

// Typed, read-only access to a column. With these as `T` in `column.as<T>()`, nothing is copied or allocated:
//
//     a Scalar                  a fixed-width type, as for Column::values, or a narrower number
//     an enum, a Decimal,       a type of that sort which is no wider and no finer
//       a std::chrono time
//     std::string_view          String, FixedString, an aggregate state, or an Enum's label
//     std::optional<T>          Nullable(T), or a plain T
//     List<T>                   Array, Nested, QBit; a Map is a List<std::pair<K, V>>
//     std::tuple<T...>          Tuple; std::pair works too
//
// `Value` reads any type, and allocates. So do strings, containers and the other members of a struct in structs.hpp.
// All of them see through LowCardinality. A view keeps its column alive, and threads may share one.

#pragma GCC visibility push(default)
namespace colwire {

/// A run of values with random access. One row of an Array is valid while its column lives.
template <typename T>
class List {
 public:
  /// Valid while its list is. It gives values, not references.
  class Iterator {
   public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = T;
    using reference = T;
    using pointer = void;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;

    /// For the library's own use: iterators come from `begin` and `end`.
    Iterator(const detail::Access<T>* access, std::size_t row) : access_(access), row_(row) {}

    T operator*() const { return (*access_)(row_); }
    T operator[](difference_type steps) const { return *(*this + steps); }

    Iterator& operator+=(difference_type steps) { return row_ += static_cast<std::size_t>(steps), *this; }
    Iterator& operator-=(difference_type steps) { return *this += -steps; }
    Iterator& operator++() { return *this += 1; }
    Iterator& operator--() { return *this -= 1; }
    Iterator operator++(int) { return {access_, row_++}; }
    Iterator operator--(int) { return {access_, row_--}; }

    friend Iterator operator+(Iterator at, difference_type steps) { return at += steps; }
    friend Iterator operator+(difference_type steps, Iterator at) { return at += steps; }
    friend Iterator operator-(Iterator at, difference_type steps) { return at -= steps; }
    friend difference_type operator-(Iterator a, Iterator b) { return static_cast<difference_type>(a.row_ - b.row_); }

    bool operator==(const Iterator& other) const { return row_ == other.row_; }
    std::strong_ordering operator<=>(const Iterator& other) const { return row_ <=> other.row_; }

   private:
    const detail::Access<T>* access_ = nullptr;
    std::size_t row_ = 0;
  };

  /// For the library's own use: lists come from `Column::as`.
  List(const detail::Access<T>& access, std::size_t first, std::size_t last, std::shared_ptr<const void> owner = {})
      : access_(access), first_(first), last_(last), owner_(std::move(owner)) {}

  std::size_t size() const { return last_ - first_; }
  bool empty() const { return first_ == last_; }

  /// @pre `index < size()`.
  T operator[](std::size_t index) const { return access_(first_ + index); }

  Iterator begin() const { return {&access_, first_}; }
  Iterator end() const { return {&access_, last_}; }

 private:
  detail::Access<T> access_;
  std::size_t first_;
  std::size_t last_;
  std::shared_ptr<const void> owner_;  // A view's column. It is kept here, so that a view can be copied into a list.
};

/// All rows of a column, which it keeps alive.
template <typename T>
class View : public List<T> {
 public:
  /// As `Column::as<T>`: throws if `T` does not fit the column's type.
  explicit View(const Column& column) : View(std::make_shared<const Column>(column)) {}

 private:
  friend class Block;

  View(const detail::Access<T>& access, std::size_t rows, std::shared_ptr<const void> owner)
      : List<T>(access, 0, rows, std::move(owner)) {}

  // On the heap, so that the column's address survives a move of the view.
  explicit View(const std::shared_ptr<const Column>& column) : View(bind(*column), column->size(), column) {}

  static detail::Access<T> bind(const Column& column) {
    return detail::in_column(column.name(), [&] { return detail::Access<T>(column, detail::Match::column); });
  }
};

}  // namespace colwire
#pragma GCC visibility pop
