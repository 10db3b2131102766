#include "base/buffer.hpp"

#include <algorithm>

#include "base/budget.hpp"

namespace colwire {
namespace {

struct Borrower {
  Owner owner;
  void operator()(const Buffer* borrowed) const { std::default_delete<const Buffer>()(borrowed); }
};

}  // namespace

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

SharedBuffer Buffer::borrow(std::string_view bytes, Owner owner) {
  auto borrowed = std::make_unique<Buffer>();         // With no capacity, it releases nothing.
  borrowed->data_ = const_cast<char*>(bytes.data());  // It is only ever seen as const.
  borrowed->size_ = bytes.size();
  return {borrowed.release(), Borrower{std::move(owner)}};
}

SharedBuffer Buffer::part_of(const SharedBuffer& whole, std::size_t first, std::size_t size) {
  // A part of a part holds the owner itself: a long chain would overflow the stack as it is released.
  const Borrower* const outer = std::get_deleter<Borrower>(whole);
  return borrow({whole->data_ + first, size}, outer != nullptr ? outer->owner : whole);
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
