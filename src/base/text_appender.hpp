#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.hpp"

namespace colwire {

/// Bytes that are followed by `buffer_padding` readable ones, so that short ones move without a branch on their size.
struct PaddedView {
  const char* data;
  std::size_t size;

  static PaddedView of(const Buffer& buffer) { return {buffer.data(), buffer.size()}; }
  std::string_view view() const { return {data, size}; }
};

/// Owns a padded copy of some bytes. Moving it leaves its views valid.
class PaddedString {
 public:
  explicit PaddedString(std::string_view bytes = {}) { bytes_.append(bytes); }
  PaddedView view() const { return PaddedView::of(bytes_); }

 private:
  Buffer bytes_;
};

/// Points `views`, whose sizes are set, at consecutive stretches of `bytes`.
inline void lay_out(std::span<PaddedView> views, const Buffer& bytes) {
  const char* at = bytes.data();
  for (PaddedView& view : views) {
    view.data = at;
    at += view.size;
  }
}

/// Appends many small pieces to a `Buffer`. As a local variable it stays in registers, where the buffer's own members
/// would be loaded again after every byte stored. The buffer is not to be used between an append and `commit`.
class TextAppender {
 public:
  explicit TextAppender(Buffer& buffer) : buffer_(&buffer) { reserve(0); }

  /// Of the whole buffer.
  std::size_t size() const { return static_cast<std::size_t>(at_ - start_); }

  /// The end, with `bytes` and the padding writable after it. Write there, then `move_to` how far you got.
  [[gnu::always_inline]] char* room(std::size_t bytes) {
    if (bytes > static_cast<std::size_t>(limit_ - at_)) [[unlikely]] {
      commit();
      reserve(bytes);
    }
    return at_;
  }
  void move_to(char* end) { at_ = end; }

  [[gnu::always_inline]] void push(char byte) {
    *room(1) = byte;
    ++at_;
  }

  [[gnu::always_inline]] void append(PaddedView bytes) {
    constexpr std::size_t short_size = 32;
    room(bytes.size);
    if (bytes.size <= short_size) {
      std::memcpy(at_, bytes.data, short_size);
    } else {
      std::memcpy(at_, bytes.data, bytes.size);
    }
    at_ += bytes.size;
  }

  [[gnu::always_inline]] void append(std::string_view bytes) {
    at_ = std::char_traits<char>::copy(room(bytes.size()), bytes.data(), bytes.size()) + bytes.size();
  }

  void commit() { buffer_->commit(at_); }

 private:
  [[gnu::always_inline]] void reserve(std::size_t bytes) {
    at_ = buffer_->room(bytes);
    start_ = buffer_->data();
    limit_ = start_ + buffer_->capacity();
  }

  Buffer* buffer_;
  char* start_ = nullptr;
  char* at_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace colwire
