#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/bytes.hpp"

namespace colwire::parse {

using Lanes [[gnu::vector_size(16)]] = char;

/// The first of `wanted` in `[at, end)`, or `end`. Most searches end within a few bytes, sooner than a dispatched
/// kernel would start, so this is inline and uses the 16-byte vectors that every target has.
template <std::same_as<char>... Chars>
const char* find_any(const char* at, const char* end, Chars... wanted) {
  for (; end - at >= 16; at += 16) {
    const auto lanes = load<Lanes>(at);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(((lanes == wanted) | ...));
    if ((low | high) != 0) return at + (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
  }
  while (at != end && ((*at != wanted) && ...)) ++at;
  return at;
}

inline std::uint64_t count_of(char wanted, const char* at, const char* end) {
  std::uint64_t count = 0;
  while (end - at >= 16) {
    Lanes counts{};  // A comparison gives -1, and a lane holds 127.
    for (int step = 0; step < 127 && end - at >= 16; ++step, at += 16) counts -= load<Lanes>(at) == wanted;
    for (int lane = 0; lane < 16; ++lane) count += counts[lane];
  }
  return count + std::count(at, end, wanted);
}

}  // namespace colwire::parse
