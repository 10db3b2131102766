#pragma once

#include <colwire/arrow.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "columns/column_data.hpp"

namespace colwire::arrow {

/// Some rows of an Arrow array, which must outlive this. It hides offsets, dictionaries and run-end encoding, and
/// the differences among lists and among strings. It checks each offset, key and id before it goes by one.
class Values {
 public:
  /// If the array has an `owner`, columns may borrow from it.
  Values(const ArrowSchema& schema, const ArrowArray& array, std::size_t first, std::size_t count,
         Owner owner = nullptr);

  /// Of the values themselves, behind any dictionary.
  const ArrowSchema& schema() const { return *schema_; }
  std::string_view format() const { return schema_->format; }
  std::size_t size() const { return count_; }

  /// 1 for each null and 0 for each other row.
  Buffer null_map() const;
  bool has_nulls() const { return null_map().view().find('\1') != std::string_view::npos; }

  /// The rows for which `gaps` is 0.
  Values without(std::span<const std::uint8_t> gaps) const;

  // These need rows that are not null.

  /// If the rows are many picks from a short array, as from a dictionary: all of that array, and the picks.
  std::optional<std::pair<Values, std::span<const std::uint64_t>>> as_picks() const;

  /// A struct's field.
  Values field(std::size_t index) const;

  /// The offsets of lists, from 0, and their items.
  std::pair<Buffer, Values> items() const;

  /// For a union: a byte for each row, with the number of its child, and the rows of each child in their order.
  std::pair<Buffer, std::vector<Values>> members() const;

  /// Values that have no children, with the type `scalar_type(schema())`.
  Column scalars() const;

 private:
  static constexpr std::uint64_t null_row = UINT64_MAX;

  Values(const ArrowSchema& schema, const ArrowArray& array, Buffer rows);
  void look_through();
  Buffer dictionary_rows() const;
  Buffer run_rows() const;

  /// Where a row stands in the array's buffers.
  std::uint64_t position(std::size_t row) const {
    return array_->offset + (picked_ ? picked_->as<std::uint64_t>()[row] : first_ + row);
  }
  const char* buffer(std::size_t index) const { return static_cast<const char*>(array_->buffers[index]); }
  bool bit(std::size_t index, std::uint64_t at) const { return ((buffer(index)[at / 8] >> (at % 8)) & 1) != 0; }
  std::uint64_t offset(std::size_t index, std::uint64_t at, bool large) const;
  std::pair<std::uint64_t, std::uint64_t> extent(std::uint64_t at, bool large) const;
  std::string_view viewed_string(std::uint64_t at) const;
  Column viewed_strings(const Type& type) const;
  Column strings(const Type& type) const;
  SharedBuffer borrow_or_copy(std::string_view bytes, const char* buffer_end) const;

  const ArrowSchema* schema_;
  const ArrowArray* array_;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  Owner owner_;
  SharedBuffer picked_;  // The rows one by one, or null if they are `count_` from `first_`.
};

}  // namespace colwire::arrow
