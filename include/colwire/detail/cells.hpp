#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// The values of a column where they lie, which may be in the input that they were decoded from.

#pragma GCC visibility push(default)
namespace colwire::detail {

/// The text of a string that takes `size` bytes with its length. That is not read, since a mapped file can change.
inline std::string_view after_length(const char* string, std::size_t size) {
  std::size_t length_bytes = size > 0x80 ? 2 : 1;
  if (size > 0x4001) [[unlikely]] {
    while ((size - length_bytes) >> (7 * length_bytes) != 0) ++length_bytes;
  }
  return {string + length_bytes, size - length_bytes};
}

/// The bytes of each row of a column in the fixed or string layout. They need not be aligned, or adjoin.
struct Cells {
  const char* bytes = nullptr;
  const std::uint64_t* offsets = nullptr;
  std::size_t width = 0;     ///< 0 for strings.
  bool has_lengths = false;  ///< Each string follows its length, as in the Native format.

  std::string_view operator[](std::size_t row) const {
    if (width != 0) return {bytes + row * width, width};
    const std::size_t size = offsets[row + 1] - offsets[row];
    return has_lengths ? after_length(bytes + offsets[row], size) : std::string_view(bytes + offsets[row], size);
  }
};

}  // namespace colwire::detail
#pragma GCC visibility pop
