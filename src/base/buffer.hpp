#pragma once

#include <colwire/detail/extent.hpp>
#include <colwire/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "base/bytes.hpp"
#include "base/pool.hpp"

namespace colwire {

/// Growable bytes from the pool, charged to the thread's `Budget`. They are aligned for any value, never
/// initialised, and followed by `buffer_padding` bytes.
class Buffer : public detail::Extent {
 public:
  Buffer() : Extent(no_bytes) {}
  Buffer(Buffer&& other) noexcept : Buffer() { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (capacity_ != 0) release();
  }

  /// Room for `count` values of `each` bytes, all counted in `size()`.
  static Buffer uninitialized(std::uint64_t count, std::size_t each = 1);
  static Buffer filled(std::uint64_t size, char byte);

  /// `bytes` where they lie, however aligned. @pre `buffer_padding` readable bytes follow them.
  static std::shared_ptr<const Buffer> borrow(std::string_view bytes, Owner owner);

  /// Some of the bytes of `whole`, which they keep alive. They are aligned only as far as `first` is.
  static std::shared_ptr<const Buffer> part_of(const std::shared_ptr<const Buffer>& whole, std::size_t first,
                                               std::size_t size);

  char* data() { return data_; }
  const char* data() const { return data_; }
  char* end() { return data_ + size_; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  bool is_borrowed() const { return capacity_ < size_; }
  std::string_view view() const { return {data_, size_}; }

  template <typename T>
  std::span<T> as() {
    return {reinterpret_cast<T*>(data_), size_ / sizeof(T)};
  }
  template <typename T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data_), size_ / sizeof(T)};
  }

  /// The end, with `bytes` and the padding writable after it. Write there, then `commit` how far you got.
  [[gnu::always_inline]] char* room(std::size_t bytes) {
    if (bytes > capacity_ - size_ || capacity_ == 0) [[unlikely]] {
      grow(bytes);
    }
    return end();
  }
  void commit(const char* new_end) { size_ = static_cast<std::size_t>(new_end - data_); }

  /// Adds `bytes` bytes for the caller to fill, and returns their start.
  [[gnu::always_inline]] char* extend(std::size_t bytes) {
    char* start = room(bytes);
    size_ += bytes;
    return start;
  }

  void push(char byte) { *extend(1) = byte; }
  void append(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  void append_fill(std::size_t count, char byte) { std::memset(extend(count), byte, count); }
  void append_varuint(std::uint64_t value) { commit(store_varuint(room(max_varuint_bytes), value)); }

  template <typename T>
  void append_fixed(const T& value) {
    store(extend(sizeof(T)), value);
  }

  /// A VarUInt length, then the bytes.
  void append_string(std::string_view bytes) {
    append_varuint(bytes.size());
    append(bytes);
  }

  /// @pre `size <= size()`.
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

 private:
  void grow(std::size_t more);
  void release() noexcept;
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  // An empty buffer has padding to read as well. Nothing writes here: `room` allocates first.
  alignas(64) static inline char no_bytes[buffer_padding]{};
};

using SharedBuffer = std::shared_ptr<const Buffer>;

}  // namespace colwire
