#pragma once

#include <colwire/column.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "columns/name_index.hpp"

namespace colwire {

/// A column under construction, of any type. The caller goes by `value_type().layout()` and uses that layout's
/// calls; nothing checks it. LowCardinality(T) is filled as a T, and encoded by `finish`.
///
/// After an exception the last row may be half made: `truncate` to the size before it. References to children
/// that the type declares stay valid for good; those to a Dynamic's types and a JSON's other paths until `finish`.
class Builder {
 public:
  explicit Builder(Type type);

  const Type& type() const { return type_; }
  const Type& value_type() const { return value_type_; }
  std::size_t size() const { return size_; }
  Builder& child(std::size_t index) { return *children_[index]; }

  /// NULL where the type has it; or else zero, empty, or an Enum's first item.
  void append_default();

  // Fixed and string layouts.

  template <typename T>
  void append_fixed(const T& value) {
    bytes_.append_fixed(value);
    ++size_;
  }

  /// Adds `count` fixed-width values for the caller to fill.
  char* extend_fixed(std::size_t count = 1) {
    char* values = bytes_.extend(count * width_);
    size_ += count;
    return values;
  }

  /// Where up to `count` fixed-width values can be written before `extend_fixed` adds them.
  char* fixed_room(std::size_t count) { return bytes_.room(count * width_); }

  /// Write a string's bytes here, then call `end_string`.
  Buffer& string_bytes() { return bytes_; }
  void end_string() { end_at(bytes_.size()); }

  /// One value in either layout. @pre A fixed-width value has its exact width.
  void append_bytes(std::string_view bytes) {
    bytes_.append(bytes);
    if (width_ == 0) return end_string();
    ++size_;
  }

  /// As `append_bytes`, with fewer branches on the size. @pre `buffer_padding` readable bytes follow `bytes`.
  [[gnu::always_inline, gnu::flatten]] void append_padded(std::string_view bytes) {
    constexpr std::size_t worth_a_call = 4 * buffer_padding;
    char* const out = bytes_.extend(bytes.size());
    if (bytes.size() > worth_a_call) [[unlikely]] {
      std::memcpy(out, bytes.data(), bytes.size());
    } else {
      std::size_t at = 0;
      do {
        std::memcpy(out + at, bytes.data() + at, buffer_padding);
      } while ((at += buffer_padding) < bytes.size());
    }
    if (width_ == 0) return end_string();
    ++size_;
  }

  // Nullable layout.

  /// Adds `count` rows, whose null map the caller fills. Append a value to the child for each, NULL or not.
  char* extend_null_map(std::size_t count) {
    char* const flags = bytes_.extend(count);
    size_ += count;
    return flags;
  }

  /// Adds `count` rows that are not NULL. Append their values to the result.
  Builder& present(std::size_t count = 1) {
    count == 1 ? bytes_.push(0) : bytes_.append_fill(count, 0);
    size_ += count;
    return child(0);
  }

  // Array and tuple layouts: append to the children first.

  /// Throws if a QBit's vector has the wrong length.
  void end_array() {
    if (dimension_ != 0) check_dimension();
    end_at(child(0).size());
  }
  void end_tuple() { ++size_; }

  // Variant layout: each adds a row. Append exactly one value to the result.

  [[gnu::always_inline]] Builder& alternative(std::size_t index) {
    Builder& values = child(index);
    if (index == 0 && alike_ == size_) {
      alike_ = ++size_;
      return values;
    }
    char* const choice =
        bytes_.extend(sizeof(Choice));  // Filled in place: a copy would stall on the stores of its parts.
    store(store(store(choice, static_cast<std::uint32_t>(size_++)), static_cast<std::uint32_t>(index)),
          static_cast<std::uint32_t>(values.size()));
    return values;
  }

  /// For a Dynamic. Throws if no Dynamic can hold `type`.
  [[gnu::always_inline]] Builder& alternative(const Type& type) {
    const bool is_first = !children_.empty() && &children_[0]->type_.node() == &type.node();  // Most have one type.
    return alternative(is_first ? 0 : find_or_add_alternative(type));
  }

  /// Whether a Dynamic has been given a value of `type` since `finish`.
  bool holds(const Type& type) const { return find_alternative(type) != children_.size(); }

  // Object layout.

  /// Append exactly one value to the result, which is a Dynamic unless the path is typed. Leave out a path that
  /// is not typed rather than give it NULL. A path that repeats in a row throws, here or in `end_object`.
  Builder& path(std::string_view name);

  /// The same, but sooner if `place` is as the last call for this name has left it.
  [[gnu::always_inline]] Builder& path(std::string_view name, std::size_t& place) {
    if (names_.has_at(place, name)) return next_row_of(place);
    place = names_.find(name);
    return place < children_.size() ? next_row_of(place) : path(name);
  }
  bool is_typed_path(std::string_view name) const;
  void end_object();

  /// Gives every path a column of its own, whatever the type's max_dynamic_paths.
  void never_share_paths() { max_paths_ = SIZE_MAX; }

  /// The bytes of its rows, and of their children.
  std::size_t bytes() const;

  /// Makes room for `rows` in all, as far as their number tells their size.
  void reserve(std::size_t rows);

  /// @pre `rows <= size()`.
  void truncate(std::size_t rows);

  /// Leaves the builder empty.
  Column finish();

  /// Gives up its rows and all its room, for good. Its children stay where they are.
  void close() noexcept;
  bool is_closed() const { return closed_; }

 private:
  friend class detail::Slot;  // It adds rows without a call.

  /// A row of a variant that is not NULL. NULLs cost nothing, since most paths of a wide JSON are mostly absent.
  struct Choice {
    std::uint32_t row;
    std::uint32_t alternative;
    std::uint32_t position;
  };

  void end_at(std::uint64_t offset) {
    offsets_.append_fixed(offset);
    ++size_;
  }

  Builder& next_row_of(std::size_t path) {
    Builder& values = child(path);
    if (values.size_ > size_) fail_repeated_path(names_[path]);
    values.size_ = size_;  // The rows in between are NULL. A typed path has none in between.
    return values;
  }

  [[noreturn]] static void fail_repeated_path(std::string_view path);
  void check_dimension();
  void grow_like_last_block(const detail::Extent& part, std::size_t more);
  void add_child(std::string_view name, const Type& type);
  std::size_t find_alternative(const Type& type) const;
  std::size_t find_or_add_alternative(const Type& type);
  void sort_shared_paths(std::size_t first);
  std::vector<std::size_t> used_children_by_name(std::size_t first) const;
  Column finish_values();
  Column finish_variant();
  Column finish_object();

  Type type_;
  Type value_type_;
  std::size_t width_;
  std::size_t dimension_;
  std::size_t size_ = 0;
  std::size_t alike_ = 0;  // How many first rows of a variant have its first alternative. They need no `Choice`.
  Buffer bytes_;           // Fixed-width values, string bytes, a null map, choices, or the order of shared paths.
  Buffer offsets_;
  std::size_t last_bytes_ = 0;  // The sizes of those two at the last `finish`.
  std::size_t last_offsets_ = 0;
  bool closed_ = false;
  std::vector<std::unique_ptr<Builder>> children_;

  NameIndex names_;  // For Dynamic and JSON: the type or path of each child.
  std::size_t max_paths_;
  std::unique_ptr<Builder> shared_paths_;
};

/// Appends one row of `column`. @pre It has the builder's type; Dynamics may differ in max_types.
void append_row(Builder& builder, const Column& column, std::size_t row);

}  // namespace colwire
