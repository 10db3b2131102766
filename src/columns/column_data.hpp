#pragma once

#include <colwire/column.hpp>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.hpp"

namespace colwire {

/// A variant's positions, made on first use: passing a column on or summing its children never needs them.
struct LazyPositions {
  std::once_flag once;
  Buffer values;
};

/// A copy of values that lie in place, made on first use: aligned, and with nothing between the strings.
struct LazyPacking {
  std::once_flag once;
  SharedBuffer bytes;
  SharedBuffer offsets;
};

/// What a `Column` points to. Every buffer is followed by `buffer_padding` readable bytes.
struct ColumnData {
  Type type;
  std::size_t rows = 0;
  SharedBuffer bytes{};    // Fixed-width values, string bytes, a null map, or indexes.
  SharedBuffer offsets{};  // rows + 1 of them.
  unsigned index_width = 0;
  std::vector<Column> children{};
  std::vector<std::string> paths{};
  std::shared_ptr<LazyPositions> positions{};

  /// Set if `bytes` are as the input had them: borrowed from it, or with each string after its length. Offsets,
  /// indexes and null maps never are, so input that changes under a column cannot make it read a wrong address.
  std::shared_ptr<LazyPacking> packing{};
  bool has_lengths = false;

  /// The strings that this column was parsed from, so that writing it again changes nothing: the row form of
  /// each value of a Dynamic, or the text of each value of a JSON.
  std::optional<Column> source{};
};

/// The start of a buffer of offsets: one 0.
inline Buffer first_offset() {
  Buffer offsets;
  offsets.append_fixed(std::uint64_t{0});
  return offsets;
}

// These trust their arguments: whoever makes a column has checked its offsets, indexes and lengths.

Column make_fixed(Type type, Buffer values);
Column make_string(Type type, Buffer offsets, Buffer bytes);

/// For `bytes` as the input had them. With `has_lengths`, `offsets` cut them into strings that each start with their
/// length, in the fewest bytes that hold it.
Column make_fixed_in_place(Type type, SharedBuffer bytes);
Column make_string_in_place(Type type, Buffer offsets, SharedBuffer bytes, bool has_lengths);

Column make_nullable(Type type, Buffer null_map, Column values);
Column make_array(Type type, Buffer offsets, Column items);
Column make_tuple(Type type, std::size_t rows, std::vector<Column> elements);
Column make_dictionary(Type type, Buffer keys, unsigned key_width, Column entries);

/// The discriminator of NULL is all ones.
Column make_variant(Type type, Buffer discriminators, unsigned width, std::vector<Column> alternatives);

/// `children` has a column for each of `paths`, and then the shared paths, sorted within each row.
Column make_object(Type type, std::vector<std::string> paths, std::vector<Column> children);

/// The shared paths of `rows` objects that have none.
Column no_shared_paths(std::size_t rows);

/// The same values in buffers of their own, as `bytes()` and `offsets()` give them.
Column packed(const Column& column);

/// @pre `column` has a `packing`.
const LazyPacking& packing_of(const Column& column);

Column with_source(const Column& column, Column source);

/// The buffers of `column` under another type of the same layout.
Column with_type(const Column& column, Type type, std::vector<Column> children);

/// The narrowest of 1, 2, 4 and 8 bytes that holds `largest`.
constexpr unsigned index_width_for(std::uint64_t largest) {
  return largest <= UINT8_MAX ? 1 : largest <= UINT16_MAX ? 2 : largest <= UINT32_MAX ? 4 : 8;
}

/// `count` indexes of `width` bytes, where `index_at(i)` gives each.
template <typename IndexAt>
Buffer pack_indexes(std::size_t count, unsigned width, IndexAt&& index_at) {
  Buffer packed = Buffer::uninitialized(count, width);
  Indexes(nullptr, 0, width).visit([&]<typename Index>(std::span<const Index>) {
    const std::span<Index> out = packed.as<Index>();
    for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<Index>(index_at(i));
  });
  return packed;
}

}  // namespace colwire
