#include "base/buffer.hpp"

#include <algorithm>

#include "base/budget.hpp"

namespace colwire {

Buffer Buffer::uninitialized(std::uint64_t count, std::size_t each) {
  Buffer buffer;
  buffer.extend(Budget::require(count, each));
  return buffer;
}

Buffer Buffer::filled(std::uint64_t size, char byte) {
  Buffer buffer;
  buffer.append_fill(size, byte);
  return buffer;
}

std::shared_ptr<const Buffer> Buffer::part_of(const std::shared_ptr<const Buffer>& whole, std::size_t first,
                                              std::size_t size) {
  struct Borrower {
    std::shared_ptr<const Buffer> owner;
    void operator()(const Buffer* part) const { std::default_delete<const Buffer>()(part); }
  };
  auto part = std::make_unique<Buffer>();  // With no capacity, it releases nothing.
  part->data_ = whole->data_ + first;
  part->size_ = size;
  // A part of a part holds the owner itself: a long chain would overflow the stack as it is released.
  const Borrower* const outer = std::get_deleter<Borrower>(whole);
  return {part.release(), Borrower{outer != nullptr ? outer->owner : whole}};
}

void Buffer::grow(std::size_t more) {
  const std::size_t capacity = pool::round_up(std::max(size_ + Budget::require(more), capacity_ + capacity_ / 2));
  Budget::charge(capacity - capacity_);
  char* larger = pool::allocate(capacity);
  std::memcpy(larger, data_, size_);
  if (capacity_ != 0) pool::release(data_, capacity_);
  data_ = larger;
  capacity_ = capacity;
}

void Buffer::release() noexcept {
  Budget::refund(capacity_);
  pool::release(data_, capacity_);
}

}  // namespace colwire
