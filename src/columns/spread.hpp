#pragma once

#include <colwire/column.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"

// Columns with gaps. `gaps` has a byte for each row, which is 0 where the row has a value.

namespace colwire {

/// A row for each of `gaps`: the type's default where that is not 0, and otherwise the next row of `values`.
/// An aggregate state has no default and gets no bytes, which suits only a row that Arrow hides under a null.
Column spread(const Column& values, std::span<const std::uint8_t> gaps);

/// The other way: only the rows that are no gaps.
Column without_gaps(const Column& values, std::span<const std::uint8_t> gaps);

/// False for an aggregate state, and for a tuple that holds one.
bool has_default(const Type& type);

/// The row that has the `nth` value.
std::size_t row_between_gaps(std::span<const std::uint8_t> gaps, std::size_t nth);

/// The row of an array column that has the item `index`.
std::size_t row_of_item(std::span<const std::uint64_t> offsets, std::size_t index);

/// The gaps that the NULLs of a column of any type make.
Buffer nulls_of(const Column& column);

}  // namespace colwire
