#pragma once

#include <cstddef>
#include <span>

#include "base/text_appender.hpp"

namespace colwire::simd {

/// A text for each row, and the fixed text that goes before it.
struct JoinColumn {
  PaddedView before;
  const PaddedView* texts = nullptr;
  std::size_t short_below = 0;  ///< For `join_rows` alone.
};

/// The arguments of `join_rows`.
struct Join {
  std::span<JoinColumn> columns;
  PaddedView end;  ///< Of each row.
  std::size_t first_row;
  std::size_t end_row;
  std::size_t enough_bytes;  ///< No row is begun once the buffer holds this many.
  PaddedView* joined;        ///< If set, gets the size of each row.
};

/// Appends rows, each with the texts of its columns side by side. Returns the first row that it left.
std::size_t join_rows(const Join& join, Buffer& out);

}  // namespace colwire::simd
