#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/find.hpp"
#include "base/pool.hpp"

// Searching padded text a stretch at a time. Most values fit in one, so their length costs no branch. A dispatched
// kernel would start too late for them: this is inline, on the 16-byte vectors that every target has.

namespace colwire::parse {

/// A bit for each byte of a stretch, the lowest for the first. Those past the end of the text mean nothing.
using Marks = std::uint32_t;
inline constexpr std::size_t stretch_bytes = 32;
static_assert(stretch_bytes <= buffer_padding);

/// @pre Each lane is all zeros or all ones.
[[gnu::always_inline]] inline Marks top_bits(Lanes lanes) {
#ifdef __SSE2__
  return static_cast<Marks>(__builtin_ia32_pmovmskb128(lanes));
#else
  const auto gathered = [](std::uint64_t half) { return (half & 0x8080808080808080) * 0x0002040810204081 >> 56; };
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2> >(lanes);
  return static_cast<Marks>(gathered(low) | gathered(high) << 8);
#endif
}

/// The bytes of the stretch at `at` for which `test(lanes)` holds.
template <typename Test>
[[gnu::always_inline, gnu::flatten]] inline Marks marks_where(const char* at, Test test) {
  return top_bits(std::bit_cast<Lanes>(test(load<Lanes>(at)))) |
         top_bits(std::bit_cast<Lanes>(test(load<Lanes>(at + sizeof(Lanes))))) << sizeof(Lanes);
}

template <std::same_as<char>... Chars>
[[gnu::always_inline]] inline Marks marks_of(const char* at, Chars... wanted) {
  return marks_where(at, [=](Lanes lanes) { return ((lanes == wanted) | ...); });
}

/// The position of the first mark, or `stretch_bytes`.
[[gnu::always_inline]] inline std::size_t first_of(Marks marks) {
  return static_cast<std::size_t>(__builtin_ctzll(marks | std::uint64_t{1} << stretch_bytes));
}

/// @pre `count <= stretch_bytes`.
constexpr Marks first_bytes(std::size_t count) { return static_cast<Marks>((std::uint64_t{1} << count) - 1); }

/// The bytes before the first mark: all, if there is none.
constexpr Marks before_first(Marks marks) { return (marks - 1) & ~marks; }

/// The bytes from each odd mark up to the next: what stands between quotes.
constexpr Marks between_pairs(Marks marks) {
  for (unsigned shift = 1; shift < stretch_bytes; shift *= 2) marks ^= marks << shift;
  return marks;
}

/// The first of `wanted` in `[at, end)`, or `end`.
template <std::same_as<char>... Chars>
[[gnu::always_inline]] inline const char* find_padded(const char* at, const char* end, Chars... wanted) {
  for (; at < end; at += stretch_bytes) {
    if (const Marks marks = marks_of(at, wanted...); marks != 0) return std::min(at + first_of(marks), end);
  }
  return end;
}

}  // namespace colwire::parse
