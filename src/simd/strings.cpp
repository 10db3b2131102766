#include "simd/strings.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/bytes.hpp"
#include "base/pool.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/strings.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "simd/moves-inl.hpp"

// Strings move in whole steps, whatever their length: the next string overwrites the excess. Where lengths vary, that
// is several times faster than exact copies, which mispredict.

HWY_BEFORE_NAMESPACE();
namespace colwire::simd::HWY_NAMESPACE {

constexpr std::size_t short_step = 32;
constexpr std::size_t prefetch_distance = 4096;

/// Touches at most `Step` bytes past `size`.
template <std::size_t Step>
HWY_INLINE void move_in_steps(const char* from, std::size_t size, char* to) {
  constexpr std::size_t later_step = std::min(Step, line_bytes);
  move_fixed<Step>(from, to);
  for (std::size_t at = Step; at < size; at += later_step) move_fixed<later_step>(from + at, to + at);
}

template <std::size_t Step>
HWY_INLINE void prefetch_step(const char* at) {
  for (std::size_t line = 0; line < Step; line += line_bytes) hwy::Prefetch(at + prefetch_distance + line);
}

struct Length {
  std::size_t value;  // Past `longest_kernel_string` if it takes more than two bytes.
  std::size_t bytes;
};

// Without a branch, for lengths on both sides of 128. @pre Two bytes are readable.
HWY_INLINE Length read_length(const char* in) {
  const std::size_t first = static_cast<std::uint8_t>(in[0]);
  const std::size_t second = static_cast<std::uint8_t>(in[1]);
  const std::size_t continues = first >> 7;
  return {(first & 0x7f) | ((second << 7) & (0 - continues)), 1 + continues};
}

/// Takes the strings that end by `last_end`. @pre `2 + Step` bytes after that are readable, and as many writable.
template <std::size_t Step>
HWY_INLINE void split_until(const char* last_end, StringSplit& split) {
  const char* in = split.in;
  char* const bytes = split.bytes_start;
  std::uint64_t size = split.bytes - bytes;
  std::uint64_t* offsets = split.offsets;
  for (std::uint64_t* const offsets_end = offsets + split.rows; offsets != offsets_end; *offsets++ = size) {
    prefetch_step<Step>(in);
    // Where the next string starts is all that the loop waits for, so the usual case gets there in one addition.
    const std::size_t first = static_cast<std::uint8_t>(*in);
    if (const char* const next = in + first + 1; Step == short_step && HWY_LIKELY(first <= Step && next <= last_end)) {
      move_fixed<Step>(in + 1, bytes + size);
      in = next;
      size += first;
      continue;
    }
    const Length length = read_length(in);
    if (length.value > longest_kernel_string || length.bytes + length.value > static_cast<std::size_t>(last_end - in))
      break;
    move_in_steps<Step>(in + length.bytes, length.value, bytes + size);
    in += length.bytes + length.value;
    size += length.value;
  }
  split.in = in;
  split.rows -= offsets - std::exchange(split.offsets, offsets);
  split.bytes = bytes + size;
}

/// Takes as much of the string under way as there is. True if that was all of it.
HWY_INLINE bool take_missing(StringSplit& split) {
  const std::size_t size = std::min<std::size_t>(split.missing, split.in_end - split.in);
  std::memcpy(split.bytes, split.in, size);
  split.in += size;
  split.bytes += size;
  split.missing -= size;
  if (split.missing != 0) return false;
  *split.offsets++ = split.bytes - split.bytes_start;
  --split.rows;
  return true;
}

template <std::size_t Step>
HWY_INLINE void split_in_steps(StringSplit& shared) {
  StringSplit split = shared;  // In registers, which no byte that is stored can alias.
  if (split.missing == 0 || take_missing(split)) {
    constexpr std::ptrdiff_t overrun = 2 + Step;
    if (split.in_end - split.in > overrun) split_until<Step>(split.in_end - overrun, split);
    while (split.rows > 0 && split.in_end - split.in >= 2) {
      const Length length = read_length(split.in);
      if (length.value > longest_kernel_string) break;
      split.in += length.bytes;
      split.missing = length.value;
      take_missing(split);
    }
  }
  shared = split;
}

void split_any(StringSplit& split, std::uint64_t typical_length) {
  if (typical_length < 24) return split_in_steps<short_step>(split);
  if (typical_length < 56) return split_in_steps<128>(split);
  typical_length < 96 ? split_in_steps<192>(split) : split_in_steps<256>(split);
}

/// Takes the strings that end by the offset `last_end`. @pre `Step` bytes after that are readable.
template <std::size_t Step>
HWY_INLINE void join_until(std::uint64_t last_end, StringJoin& join) {
  constexpr std::size_t overrun = Step > buffer_padding ? Step : 0;
  auto [bytes, offsets, rows, out, out_end] = join;
  const std::uint64_t* const offsets_end = offsets + rows;
  for (std::uint64_t start = *offsets; offsets != offsets_end; start = *++offsets) {
    const std::uint64_t length = offsets[1] - start;
    prefetch_step<Step>(bytes + start);
    if (Step == short_step && HWY_LIKELY(length <= Step && out + length < out_end)) {
      *out = static_cast<char>(length);
      move_fixed<Step>(bytes + start, out + 1);
      out += 1 + length;
      continue;
    }
    if (length > longest_kernel_string || offsets[1] > last_end ||
        2 + length + overrun > static_cast<std::size_t>(out_end - out))
      break;
    const std::uint64_t continues = length > 0x7f ? 1 : 0;
    store(out, static_cast<std::uint16_t>((length & 0x7f) | continues << 7 | (length >> 7) << 8));
    out += 1 + continues;
    move_in_steps<Step>(bytes + start, length, out);
    out += length;
  }
  join = {bytes, offsets, static_cast<std::uint64_t>(offsets_end - offsets), out, out_end};
}

void join_any(StringJoin& join, std::uint64_t typical_length) {
  constexpr std::size_t longest_step = 256;
  const std::uint64_t end = join.offsets[join.rows];
  if (typical_length >= 24 && end >= longest_step) {
    typical_length < 96 ? join_until<128>(end - longest_step, join)
                        : join_until<longest_step>(end - longest_step, join);
  }
  static_assert(1 + short_step <= buffer_padding);
  join_until<short_step>(end, join);
}

}  // namespace colwire::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colwire::simd {
namespace {

HWY_EXPORT(split_any);
HWY_EXPORT(join_any);

}  // namespace

void split_strings(StringSplit& split, std::uint64_t typical_length) {
  HWY_DYNAMIC_DISPATCH(split_any)(split, typical_length);
}

void join_strings(StringJoin& join, std::uint64_t typical_length) {
  HWY_DYNAMIC_DISPATCH(join_any)(join, typical_length);
}

}  // namespace colwire::simd
#endif
