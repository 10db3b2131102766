#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/bytes.hpp"

namespace colwire::parse {

/// The first of `wanted` in `[at, end)`, or `end`. Most searches end within a few bytes, sooner than a dispatched
/// kernel would start, so this is inline and uses the 16-byte vectors that every target has.
template <std::same_as<char>... Chars>
const char* find_any(const char* at, const char* end, Chars... wanted) {
  using Lanes [[gnu::vector_size(16)]] = char;
  for (; end - at >= 16; at += 16) {
    const auto lanes = load<Lanes>(at);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(((lanes == wanted) | ...));
    if ((low | high) != 0) return at + (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
  }
  while (at != end && ((*at != wanted) && ...)) ++at;
  return at;
}

}  // namespace colwire::parse
