#include "base/pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <mutex>
#include <new>
#include <utility>

#include "base/bytes.hpp"
#include "base/fail.hpp"
#include "base/fork.hpp"

namespace colwire::pool {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t most_idle_bytes = std::size_t{64} << 20;

// The sizes that are rounded up and reused.
#ifdef COLWIRE_EXACT_BUFFERS
constexpr std::size_t smallest = 1;  // Rounding would hide an overflow, and reuse a use after free.
constexpr std::size_t largest = 1;
#else
constexpr std::size_t smallest = 64;
constexpr std::size_t largest = std::size_t{32} << 20;
#endif

std::align_val_t alignment_for(std::size_t capacity) { return std::align_val_t{capacity < huge_page ? 64 : huge_page}; }

void free_for_good(char* memory, std::size_t capacity) { ::operator delete(memory, alignment_for(capacity)); }

/// One stack of idle allocations for each power of two, linked through their first bytes.
class IdleLists {
 public:
  char* pop(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    List& list = lists_[std::countr_zero(capacity)];
    list.last_asked = ++clock_;
    return list.head != nullptr ? unlink(list, capacity) : nullptr;
  }

  /// When there is too much, the sizes go that were not asked for longest: those of data that is done with.
  void push(char* memory, std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    store(memory, std::exchange(lists_[std::countr_zero(capacity)].head, memory));
    for (bytes_ += capacity; bytes_ > most_idle_bytes;) {
      const auto age = [](const List& list) { return list.head != nullptr ? list.last_asked : UINT64_MAX; };
      const auto stalest = std::ranges::min_element(lists_, {}, age);
      const std::size_t size = std::size_t{1} << (stalest - lists_.begin());
      free_for_good(unlink(*stalest, size), size);
    }
  }

 private:
  struct List {
    char* head = nullptr;
    std::uint64_t last_asked = 0;
  };

  char* unlink(List& list, std::size_t capacity) {
    bytes_ -= capacity;
    return std::exchange(list.head, load<char*>(list.head));
  }

  ForkSafeMutex mutex_;
  std::array<List, std::bit_width(largest)> lists_{};
  std::size_t bytes_ = 0;
  std::uint64_t clock_ = 0;
};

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
  capacity > largest ? free_for_good(memory, capacity) : idle().push(memory, capacity);
}

}  // namespace colwire::pool
