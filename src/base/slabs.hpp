#pragma once

#include <colwire/stream.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace colwire {

/// Lays the chunks of a stream end to end in large allocations, so that a column can stay in place across chunks.
/// It holds none of them itself: memory that no column has borrowed is used again at once, while it is in the cache.
class Slabs {
 public:
  struct Room {
    std::span<char> bytes{};
    Owner owner{};
  };

  /// Room for the next chunk, right after the last one if that is still in use.
  Room room(std::size_t size);

  /// Says how much of that room the chunk has taken.
  void commit(std::size_t size);

  /// Starts a new slab with the next chunk, so that no block keeps another's memory.
  void end_block();

 private:
  std::weak_ptr<char> slab_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
  std::size_t block_bytes_ = 0;  // So far.
  std::size_t usual_block_bytes_ = 0;
};

/// Whether `size` bytes are enough of what `owner` holds to keep all of it for. They always are, unless it is a slab.
bool is_worth_keeping(const Owner& owner, std::size_t size);

}  // namespace colwire
