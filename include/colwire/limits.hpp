#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace colwire {

/// How much untrusted input may ask for. Going past one is an `ErrorCode::limit_exceeded` that names it.
struct Limits {
  std::uint64_t max_block_bytes = 2ULL << 30;   ///< Memory for one decoded block, after every expansion.
  std::uint64_t max_string_bytes = 1ULL << 30;  ///< One String value.
  std::uint64_t max_frame_bytes = 1ULL << 30;   ///< One compression frame or packet, stored or decompressed.
  std::uint64_t max_type_bytes = 16ULL << 20;   ///< One type, column name or JSON path.
  std::uint64_t max_line_bytes = 1ULL << 30;    ///< One row of a text format.
  std::uint64_t max_depth = 200;                ///< Types within types, and values within values.
  std::uint64_t max_columns = 1'000'000;        ///< Of one table or block.
};

/// The most that any `threads` option gives.
inline constexpr unsigned max_threads = 256;

}  // namespace colwire
#pragma GCC visibility pop
