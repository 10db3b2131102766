#pragma once

#include <colwire/detail/extent.hpp>
#include <colwire/detail/shapes.hpp>
#include <colwire/value.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

// What typed appends write through. A value that needs more than a copy or a factor goes to `cast`.

#pragma GCC visibility push(default)
namespace colwire {

class Builder;  // The library's own.
struct CastOptions;

namespace detail {

struct TextParser;

/// @pre `size` is from `width` to `4 * width`.
template <std::size_t width>
[[gnu::always_inline]] inline void copy_in_four_moves(char* to, const char* from, std::size_t size) {
  const std::size_t last = size - width;
  const std::size_t second = std::min(width, last);
  std::memcpy(to, from, width);
  std::memcpy(to + second, from + second, width);
  std::memcpy(to + last - second, from + last - second, width);
  std::memcpy(to + last, from + last, width);
}

/// As `memcpy`, whose call and branches on the size would cost more than the short strings and arrays of most rows.
[[gnu::always_inline]] inline void copy_bytes(char* to, const char* from, std::size_t size) {
  if (size >= 4 && size <= 16) return copy_in_four_moves<4>(to, from, size);
  if (size > 16 && size <= 64) return copy_in_four_moves<16>(to, from, size);
  if (size != 0) std::memcpy(to, from, size);
}

/// How counts of some unit become those of a column. A count that it does not cover is left to `cast`.
struct Scaling {
  bool keeps_bytes = false;  ///< The counts that it covers are stored as they are, and have no gaps.
  bool covers_all = false;   ///< Also those that no `Wide` holds.
  Wide least = 1;
  Wide most = 0;
  std::vector<std::uint8_t> gaps{};  ///< From `least` on, the numbers that an Enum leaves out, if there are any.
  std::int64_t factor = 1;
  std::int64_t divisor = 1;
  std::int64_t bias = 0;  ///< Added before a division, to round it.

  [[gnu::always_inline]] bool covers(Wide count) const {
    return count >= least && count <= most && (gaps.empty() || gaps[static_cast<std::size_t>(count - least)] == 0);
  }

  /// @pre `covers(count)`.
  [[gnu::always_inline]] Wide operator()(Wide count) const {
    if (factor == divisor) return count;
    return divisor == 1 ? count * factor : (static_cast<std::int64_t>(count) + bias) / divisor;
  }
};

/// One node of a column under construction. It passes over a Nullable around the values, and marks them present.
/// After an exception the last row may be half made.
class Slot {
 public:
  /// No `options` means that the caller can set none.
  explicit Slot(Builder& builder, Match match = Match::column, std::shared_ptr<const CastOptions> options = {});

  const Type& type() const;
  bool is_nullable() const { return nulls_.builder != nullptr; }
  Slot child(std::size_t index) const;
  Slot matching(Match match) const;

  /// The values alone, for a caller that marks them itself.
  Slot without_nulls() const;

  /// Each throws `type_mismatch` unless the column takes such values.
  Scaling scaling_from(const Type& unit) const;
  void require_real(TypeKind kind) const;
  void require_text() const;
  void require_nullable() const;

  void push_null();
  void push_value(const Value& value);
  void push_real(double number);
  void push_text(std::string_view text);

  /// @pre They have the bytes of the column's type, and need no check.
  void push_copies(const void* values, std::size_t count);

  /// @pre The column stores integers, and holds this one.
  void push_count(Wide count);

  /// A count that the `Scaling` for `unit` does not cover.
  void push_count(const Value& count, const Type& unit);

  void mark_present(std::size_t count);

  /// Push to the children first.
  void end_array();
  void end_tuple();

  /// Each adds a row, of a Variant and of a Dynamic. Push exactly one value to that alternative.
  void choose(std::size_t alternative);
  Slot choose(const Type& alternative);

  // The common cases, inline. Each does nothing and returns false if there is no room, so none can throw, and the loop
  // around them keeps its registers.

  /// As `push_copies`. @pre The column is not Nullable.
  template <typename T>
  [[gnu::always_inline]] bool try_copy(T value) {
    if (!has_room(*values_.bytes, sizeof value)) return false;
    ++*values_.rows;
    put(*values_.bytes, value);
    return true;
  }

  [[gnu::always_inline]] bool try_text(std::string_view text) {
    return is_plain_string_ && try_run(*values_.bytes, text.data(), text.size(), values_.bytes->size_ + text.size());
  }

  /// One row of an array, whose `items` are as for `push_copies`.
  template <typename T>
  [[gnu::always_inline]] bool try_array(const Slot& items, const T* values, std::size_t count) {
    if (!is_plain_array_) return false;
    const std::uint64_t end = *items.values_.rows + count;
    if (!try_run(*items.values_.bytes, values, count * sizeof(T), end)) return false;
    *items.values_.rows = end;
    return true;
  }

  /// One row of a Nullable, for which `try_value` pushes a value to `without_nulls()`, NULL or not.
  template <typename TryValue>
  [[gnu::always_inline]] bool try_nullable(bool is_null, TryValue try_value) {
    if (!is_nullable() || !has_room(*nulls_.bytes, 1) || !try_value()) return false;
    ++*nulls_.rows;
    put(*nulls_.bytes, is_null);
    return true;
  }

 private:
  /// A builder, and its parts.
  struct Node {
    Builder* builder = nullptr;
    Extent* bytes = nullptr;
    Extent* offsets = nullptr;
    std::size_t* rows = nullptr;
  };

  static Node node_of(Builder& builder);
  Builder& outer() const { return is_nullable() ? *nulls_.builder : *values_.builder; }

  static bool has_room(const Extent& part, std::size_t more) { return part.size_ + more <= part.capacity_; }
  static char* take(Extent& part, std::size_t more) {
    return part.data_ + std::exchange(part.size_, part.size_ + more);
  }
  static void make_room(const Node& node, Extent& part, std::size_t more);

  template <typename T>
  [[gnu::always_inline]] static void put(Extent& part, T value) {
    std::memcpy(take(part, sizeof value), &value, sizeof value);
  }

  /// A row that adds `size` bytes to `part`, and whose offset is `end`.
  [[gnu::always_inline]] bool try_run(Extent& part, const void* bytes, std::size_t size, std::uint64_t end) {
    if (!has_room(part, size) || !has_room(*values_.offsets, sizeof end)) return false;
    ++*values_.rows;
    char* const out = take(part, size);
    put(*values_.offsets, end);
    copy_bytes(out, static_cast<const char*>(bytes), size);
    return true;
  }

  char* extend_fixed(std::size_t count);

  Node nulls_;  // Empty unless there is a Nullable.
  Node values_;
  bool is_plain_string_;  // Not Nullable.
  bool is_plain_array_;   // Of any length, and of items that are not Nullable.
  Match match_;
  std::size_t width_;
  std::shared_ptr<const CastOptions> options_;
  std::shared_ptr<TextParser> parser_;  // Made on first use.
};

}  // namespace detail

}  // namespace colwire
#pragma GCC visibility pop
