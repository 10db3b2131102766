#pragma once

#include <colwire/column.hpp>
#include <colwire/detail/access.hpp>

#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>

// Typed, read-only access to a column, with no copy and no allocation. `T` in `column.as<T>()` is one of:
//
//     a Scalar                  a fixed-width type; see Column::values
//     std::string_view          String, FixedString or an aggregate state
//     std::optional<T>          Nullable(T), or a plain T
//     List<T>                   Array, Nested, QBit; a Map is a List<std::pair<K, V>>
//     std::tuple<T...>          Tuple; std::pair works too
//     Value                     any type; this one does allocate
//
// All of them see through LowCardinality. A view keeps its column alive, and threads may share one.

namespace colwire {

/// A run of values, such as one row of an Array. It is valid while its column lives.
template <typename T>
class List {
 public:
  /// Valid while its list is.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;
    using value_type = T;
    using reference = T;
    using pointer = void;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;

    /// For the library's own use: iterators come from `begin` and `end`.
    Iterator(const detail::Access<T>* access, std::size_t row) : access_(access), row_(row) {}

    T operator*() const { return (*access_)(row_); }
    Iterator& operator++() { return ++row_, *this; }
    Iterator operator++(int) { return {access_, row_++}; }
    bool operator==(const Iterator& other) const { return row_ == other.row_; }

   private:
    const detail::Access<T>* access_ = nullptr;
    std::size_t row_ = 0;
  };

  /// For the library's own use: lists come from `Column::as`.
  List(const detail::Access<T>& access, std::size_t first, std::size_t last)
      : access_(access), first_(first), last_(last) {}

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
};

/// All rows of a column, which it keeps alive.
template <typename T>
class View : public List<T> {
 public:
  /// As `Column::as<T>`: throws if `T` does not fit the column's type.
  explicit View(const Column& column) : View(std::make_shared<const Column>(column)) {}

 private:
  explicit View(std::shared_ptr<const Column> column)
      : List<T>(detail::Access<T>(*column), 0, column->size()), column_(std::move(column)) {}

  std::shared_ptr<const Column> column_;  // On the heap, so that its address survives a move of the view.
};

}  // namespace colwire
