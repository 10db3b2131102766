#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

// Wire values start at any byte, so they are moved with memcpy.

namespace colwire {

template <typename T>
T load(const char* from) {
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof(T));
  return value;
}

/// Returns the end of what it wrote.
template <typename T>
char* store(char* to, const T& value) {
  std::memcpy(to, &value, sizeof(T));
  return to + sizeof(T);
}

template <typename T>
std::string_view bytes_of(const T* values, std::size_t count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

/// Whether `size` bytes are the same. For names, which are mostly so short that two loads are cheaper than a call.
[[gnu::always_inline]] inline bool same_bytes(const char* a, const char* b, std::size_t size) {
  const auto ends_agree = [&]<typename Word>(Word) {
    const std::size_t last = size - sizeof(Word);
    return ((load<Word>(a) ^ load<Word>(b)) | (load<Word>(a + last) ^ load<Word>(b + last))) == 0;
  };
  if (size < 2 || size > 16) return size == 0 || std::memcmp(a, b, size) == 0;
  return size < 4 ? ends_agree(std::uint16_t{}) : size < 8 ? ends_agree(std::uint32_t{}) : ends_agree(std::uint64_t{});
}

inline constexpr std::size_t max_varuint_bytes = 10;

/// LEB128. Returns the end of what it wrote. @pre `max_varuint_bytes` are writable.
inline char* store_varuint(char* to, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
  *to++ = static_cast<char>(value);
  return to;
}

/// Reads a VarUInt a byte at a time, so that it may be split between chunks.
class VarUIntParser {
 public:
  /// True when `byte` was the last. Throws if the number does not fit in 64 bits.
  bool push(char byte) {
    const auto bits = static_cast<std::uint8_t>(byte);
    if (shift_ == 63 && bits > 1) fail_overflow();
    value_ |= std::uint64_t{bits & 0x7fU} << shift_;
    shift_ += 7;
    return bits < 0x80;
  }

  std::uint64_t value() const { return value_; }

 private:
  [[noreturn]] static void fail_overflow();

  std::uint64_t value_ = 0;
  unsigned shift_ = 0;
};

}  // namespace colwire
