#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// Between strings that each follow their VarUInt length, and string bytes cut by offsets.

namespace colwire::simd {

/// The kernels take lengths of one and two bytes. They stop before a longer string and leave it to the caller.
inline constexpr std::uint64_t longest_kernel_string = (1U << 14) - 1;

/// A call's arguments and its result: each member is moved past what was done.
struct StringSearch {
  std::string_view bytes;
  std::uint64_t rows;
  std::uint64_t end;    ///< The offset at which `bytes` start, and then that at which the last string found ends.
  std::uint64_t* ends;  ///< Gets the offset at which each string ends.
};

/// Finds the strings whose lengths are in `bytes`, so the last may end after them. It leaves to the caller a length
/// that has more bytes than it needs, and one in the last byte. `typical_length` only chooses the faster loop.
void find_strings(StringSearch& search, std::uint64_t typical_length);

/// Takes the lengths out of the strings that `ends` cut from `run`, and fills as many `offsets` and enough `bytes`.
/// @pre `ends` start with 0. `run` is padded, and `bytes` has as much room as that.
void strip_lengths(std::string_view run, std::span<const std::uint64_t> ends, char* bytes, std::uint64_t* offsets);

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
