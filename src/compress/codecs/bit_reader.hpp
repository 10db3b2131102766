#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/bytes.hpp"

namespace colwire::codecs {

/// Reads bits, the most significant first. Past the end it reads zeros, so that a loop needs no check of its own:
/// compare `bytes_read` with what there was afterwards.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  /// The next 57 bits or more, at the top of a word.
  std::uint64_t peek() const {
    const std::size_t at = position_ / 8;
    const std::uint64_t word = at + 8 <= bytes_.size() ? load<std::uint64_t>(bytes_.data() + at) : last_word(at);
    return __builtin_bswap64(word) << (position_ % 8);
  }

  void skip(unsigned bits) { position_ += bits; }

  /// @pre `bits` is from 1 to 64.
  std::uint64_t read(unsigned bits) {
    if (bits <= 57) return read_short(bits);
    const std::uint64_t high = read_short(bits - 32);
    return high << 32 | read_short(32);
  }

  std::size_t bytes_read() const { return (position_ + 7) / 8; }

 private:
  std::uint64_t read_short(unsigned bits) {
    const std::uint64_t value = peek() >> (64 - bits);
    skip(bits);
    return value;
  }

  std::uint64_t last_word(std::size_t at) const {
    std::array<char, 8> padded{};
    bytes_.copy(padded.data(), padded.size(), std::min(at, bytes_.size()));
    return load<std::uint64_t>(padded.data());
  }

  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace colwire::codecs
