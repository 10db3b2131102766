#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/bytes.hpp"

namespace colwire {

using Lanes [[gnu::vector_size(16)]] = char;

/// The position of the first of `wanted` in the 16 bytes at `at`, or 16.
template <std::same_as<char>... Chars>
unsigned find_in_lanes(const char* at, Chars... wanted) {
  const auto lanes = load<Lanes>(at);
  const auto hits = std::bit_cast<Lanes>(((lanes == wanted) | ...));
#ifdef __SSE2__
  return std::countr_zero(static_cast<unsigned>(__builtin_ia32_pmovmskb128(hits)) | 1U << 16);
#else
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2> >(hits);
  return (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
#endif
}

/// The first of `wanted` in `[at, end)`, or `end`. Most searches end within a few bytes, sooner than a dispatched
/// kernel would start, so this is inline and uses the 16-byte vectors that every target has.
template <std::same_as<char>... Chars>
const char* find_any(const char* at, const char* end, Chars... wanted) {
  for (; end - at >= 16; at += 16) {
    if (const unsigned found = find_in_lanes(at, wanted...); found != 16) return at + found;
  }
  while (at != end && ((*at != wanted) && ...)) ++at;
  return at;
}

}  // namespace colwire
