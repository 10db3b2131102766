#pragma once

#include <cstddef>
#include <cstdint>

// Between strings that each follow their VarUInt length, and string bytes cut by offsets.

namespace colwire::simd {

/// The kernels take lengths of one and two bytes. They stop before a longer string and leave it to the caller.
inline constexpr std::uint64_t longest_kernel_string = (1U << 14) - 1;

/// A call's arguments and its result: each member is moved past what was done.
struct StringSplit {
  const char* in;
  const char* in_end;  ///< Nothing from here on is read.
  std::uint64_t rows;
  char* bytes_start;          ///< What offsets count from.
  char* bytes;                ///< Has room for all the input.
  std::uint64_t* offsets;     ///< Gets the end of each string.
  std::uint64_t missing = 0;  ///< Of a string that has been begun, and still counts in `rows`.
};

/// Goes on to the end of the input, but may leave its last byte. `typical_length` only chooses the faster loop.
void split_strings(StringSplit& split, std::uint64_t typical_length);

struct StringJoin {
  const char* bytes;             ///< Padded, as a `Buffer` is.
  const std::uint64_t* offsets;  ///< The start of the next string, then its end, and so on.
  std::uint64_t rows;
  char* out;
  const char* out_end;  ///< Padded too.
};

/// Stops at the first string that does not fit.
void join_strings(StringJoin& join, std::uint64_t typical_length);

}  // namespace colwire::simd
