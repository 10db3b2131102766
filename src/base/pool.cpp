#include "base/pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <new>

#include "base/bytes.hpp"
#include "base/fail.hpp"

namespace colwire::pool {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t smallest = 64;
constexpr std::size_t largest = std::size_t{32} << 20;

#ifdef COLWIRE_SANITIZE
constexpr std::size_t most_idle_bytes = 0;  // Reuse would hide a use after free.
#else
constexpr std::size_t most_idle_bytes = std::size_t{64} << 20;
#endif

/// One stack of idle allocations for each power of two, linked through their first bytes.
class IdleLists {
 public:
  char* pop(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    char*& head = heads_[std::countr_zero(capacity)];
    char* memory = head;
    if (memory != nullptr) {
      head = load<char*>(memory);
      bytes_ -= capacity;
    }
    return memory;
  }

  bool push(char* memory, std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    if (bytes_ + capacity > most_idle_bytes) return false;
    char*& head = heads_[std::countr_zero(capacity)];
    store(memory, head);
    head = memory;
    bytes_ += capacity;
    return true;
  }

 private:
  std::mutex mutex_;
  std::array<char*, std::bit_width(largest)> heads_{};
  std::size_t bytes_ = 0;
};

std::align_val_t alignment_for(std::size_t capacity) { return std::align_val_t{capacity < huge_page ? 64 : huge_page}; }

void* allocate_fresh(std::size_t capacity) {
  void* memory = ::operator new(capacity + buffer_padding, alignment_for(capacity), std::nothrow);
#ifdef MADV_HUGEPAGE
  if (memory != nullptr && capacity >= huge_page) ::madvise(memory, capacity, MADV_HUGEPAGE);
#endif
  return memory;
}

IdleLists& idle() {
  static auto* const lists = new IdleLists;  // Never destroyed: static columns may outlive any static pool.
  return *lists;
}

}  // namespace

std::size_t round_up(std::size_t size) { return size > largest ? size : std::bit_ceil(std::max(size, smallest)); }

char* allocate(std::size_t capacity) {
  void* memory = capacity <= largest ? idle().pop(capacity) : nullptr;
  if (memory == nullptr) memory = allocate_fresh(capacity);
  if (memory == nullptr) fail(ErrorCode::limit_exceeded, "out of memory: cannot allocate {} bytes", capacity);
  return static_cast<char*>(memory);
}

void release(char* memory, std::size_t capacity) noexcept {
  if (capacity > largest || !idle().push(memory, capacity)) ::operator delete(memory, alignment_for(capacity));
}

}  // namespace colwire::pool
