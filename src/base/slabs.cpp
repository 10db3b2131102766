#include "base/slabs.hpp"

#include <algorithm>
#include <utility>

#include "base/pool.hpp"

namespace colwire {
namespace {

constexpr std::size_t largest_slab = std::size_t{32} << 20;

/// How many times its own size a column may keep alive.
constexpr std::size_t most_kept_per_byte = 16;

struct ReleaseSlab {
  std::size_t capacity;
  void operator()(char* slab) const { pool::release(slab, capacity); }
};

}  // namespace

Slabs::Room Slabs::room(std::size_t size) {
  std::shared_ptr<char> slab = slab_.lock();
  if (!slab || size > capacity_ - used_) {
    const std::size_t expected = std::max(block_bytes_, usual_block_bytes_ + usual_block_bytes_ / 8);
    capacity_ = pool::round_up(std::max(size, std::min(expected + size, largest_slab)));
    slab = {pool::allocate(capacity_), ReleaseSlab{capacity_}};
    slab_ = slab;
    used_ = 0;
  }
  return {{slab.get() + used_, size}, slab};
}

void Slabs::commit(std::size_t size) {
  used_ += size;
  block_bytes_ += size;
}

void Slabs::end_block() {
  slab_.reset();
  // It falls slowly, since a server sends small blocks of logs and counters between the large ones.
  usual_block_bytes_ = std::max(std::exchange(block_bytes_, 0), usual_block_bytes_ - usual_block_bytes_ / 4);
}

bool is_worth_keeping(const Owner& owner, std::size_t size) {
  const ReleaseSlab* const slab = std::get_deleter<ReleaseSlab>(owner);
  return slab == nullptr || size >= slab->capacity / most_kept_per_byte;
}

}  // namespace colwire
