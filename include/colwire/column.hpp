#pragma once

#include <colwire/scalars.hpp>
#include <colwire/type.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

/// On a member function: its result points into the object, so clang warns if it outlives a temporary one.
#if __has_cpp_attribute(clang::lifetimebound)
#define COLWIRE_DETAIL_BORROWS [[clang::lifetimebound]]
#else
#define COLWIRE_DETAIL_BORROWS
#endif

#pragma GCC visibility push(default)
namespace colwire {

class Value;
struct ColumnData;
template <typename T>
class View;

namespace detail {

/// The kind of type whose values have exactly the bytes of a `T`; `nothing` if there is none.
template <typename T>
constexpr TypeKind kind_of() {
  using K = TypeKind;
  if constexpr (std::same_as<T, bool>) {
    return K::boolean;
  } else if constexpr (BuiltinInteger<T>) {
    const K narrowest = is_negative(static_cast<T>(-1)) ? K::int8 : K::uint8;
    return static_cast<K>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
  } else {
    return std::same_as<T, float>      ? K::float32
           : std::same_as<T, double>   ? K::float64
           : std::same_as<T, BFloat16> ? K::bfloat16
           : std::same_as<T, Int128>   ? K::int128
           : std::same_as<T, UInt128>  ? K::uint128
           : std::same_as<T, Int256>   ? K::int256
           : std::same_as<T, UInt256>  ? K::uint256
           : std::same_as<T, Uuid>     ? K::uuid
           : std::same_as<T, Ipv6>     ? K::ipv6
                                       : K::nothing;
  }
}

/// Throws `type_mismatch` unless `type` is `kind` or is stored as it.
void require_scalar(const Type& type, TypeKind kind, std::string_view column = {});
[[noreturn]] void fail_mismatch(const Type& type, std::string_view wanted);

}  // namespace detail

/// A C++ type that stands for a fixed-width ClickHouse value.
template <typename T>
concept Scalar = detail::kind_of<T>()
!= TypeKind::nothing;

/// Unsigned integers of 1, 2, 4 or 8 bytes each, as wide as the wire had them. Valid while their column lives.
class Indexes {
 public:
  Indexes() = default;

  /// For the library's own use: indexes come from `Column::indexes`.
  Indexes(const void* data, std::size_t size, unsigned width) : data_(data), size_(size), width_(width) {}

  std::size_t size() const { return size_; }
  unsigned width() const { return width_; }  ///< In bytes.

  /// Calls `visitor` with a span of the right width: the fast way through all of them.
  template <typename Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    if (width_ == 1) return visitor(as<std::uint8_t>());
    if (width_ == 2) return visitor(as<std::uint16_t>());
    if (width_ == 4) return visitor(as<std::uint32_t>());
    return visitor(as<std::uint64_t>());
  }

  /// @pre `row < size()`.
  std::uint64_t operator[](std::size_t row) const {
    return visit([row](auto all) -> std::uint64_t { return all[row]; });
  }

 private:
  template <typename T>
  std::span<const T> as() const {
    return {static_cast<const T*>(data_), size_};
  }

  const void* data_ = nullptr;
  std::size_t size_ = 0;
  unsigned width_ = 1;
};

/// The values of one type. Immutable, cheap to copy and safe to share between threads. Spans and string views
/// into a column are valid while a copy of it lives. All offsets and indexes in it have been checked.
///
/// `values`, `as` and `at` serve most programs. Code that handles every type walks the parts of each layout:
///
///     fixed       bytes()
///     string      bytes(), cut by offsets()
///     nullable    null_map(); child(0) has a row, with any content, for NULLs too
///     array       child(0), cut by offsets()
///     tuple       children()
///     dictionary  child(0) at indexes()
///     variant     child(indexes()[row]) at positions()[row]; an index past the children is NULL
///     object      a child for each of paths(), typed ones first, then a Map(String, Dynamic) of all other paths
///
/// A Dynamic's children differ from block to block. One may itself be a Dynamic: ClickHouse's shared variant.
/// A part that the layout does not have is empty.
///
/// A decoded column may leave its values where they lay in the input, and `as` reads them there. `values`, `bytes`
/// and the `offsets` of strings then make a packed and aligned copy, once.
class Column {
 public:
  /// No rows of `Nothing`.
  Column();
  static Column empty(const Type& type);  ///< No rows of `type`.

  const Type& type() const;  ///< Valid while a copy of the column lives.
  std::size_t size() const;  ///< In rows.

  /// All values of a fixed-width column. `T` is what the type is stored as: `uint16_t` days for a Date,
  /// `int64_t` ticks for a DateTime64, the unscaled integer of a Decimal, `uint8_t` for a Bool.
  /// Any other `T` throws.
  template <Scalar T>
  requires(!std::same_as<T, bool>) std::span<const T> values()
  const {
    detail::require_scalar(type(), detail::kind_of<T>(), name());
    return {reinterpret_cast<const T*>(bytes().data()), size()};
  }

  /// The rows as C++ values; see view.hpp. The type is checked here, once.
  template <typename T>
  View<T> as() const {
    return View<T>(*this);
  }

  /// One value of any type. It allocates, and throws if there is no such row.
  Value at(std::size_t row) const;

  /// Copies of the given rows, which may repeat. Throws if there is no such row.
  Column take(std::span<const std::uint64_t> rows) const;

  /// `count` rows, which share the values and so keep all of them alive. Throws if there are fewer.
  Column slice(std::size_t first, std::size_t count) const;

  /// The parts that the table above names.
  std::string_view bytes() const;
  std::span<const std::uint64_t> offsets() const;  ///< `size() + 1` of them, from 0.
  std::span<const std::uint8_t> null_map() const;  ///< Not 0 for NULL.
  Indexes indexes() const;
  std::span<const std::uint32_t> positions() const;
  std::span<const std::string> paths() const;
  std::span<const Column> children() const;

  /// @pre `index < children().size()`.
  const Column& child(std::size_t index) const { return children()[index]; }

  /// For the library's own use, and no part of its promise.
  explicit Column(std::shared_ptr<const ColumnData> data) : data_(std::move(data)) {}
  const ColumnData& data() const { return *data_; }
  std::string_view name() const { return name_ ? *name_ : std::string_view(); }

 private:
  friend class Block;

  std::shared_ptr<const ColumnData> data_;
  std::shared_ptr<const std::string> name_;  // In the block that it comes from, for errors.
};

}  // namespace colwire
#pragma GCC visibility pop
