#pragma once

#include <cstddef>

// Memory for buffers. Fresh pages cap any copy at about 2 GB/s, so freed memory is kept for the next block.

namespace colwire {

/// Bytes after a buffer's capacity that may be read and overwritten, so that kernels need no tail loop.
inline constexpr std::size_t buffer_padding = 64;

namespace pool {

/// The capacity that a request for `size` bytes really gets.
std::size_t round_up(std::size_t size);

/// `capacity` bytes plus padding, aligned to a cache line. Thread-safe. @pre `capacity` is from `round_up`.
char* allocate(std::size_t capacity);
void release(char* memory, std::size_t capacity) noexcept;

}  // namespace pool
}  // namespace colwire
