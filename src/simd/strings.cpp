#include "simd/strings.hpp"

#include <cstring>

#include "base/bytes.hpp"
#include "base/pool.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/strings.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

// Strings move in whole steps, whatever their length: the next string overwrites the excess. Where lengths vary, that
// is several times faster than exact copies, which mispredict.

HWY_BEFORE_NAMESPACE();
namespace colwire::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t short_step = 32;
constexpr std::size_t prefetch_distance = 2048;

template <std::size_t Step>
HWY_INLINE void move_step(const char* from, char* to) {
  const hn::CappedTag<std::uint8_t, Step> d;
  for (std::size_t at = 0; at < Step; at += hn::Lanes(d)) {
    hn::StoreU(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(from + at)), d,
               reinterpret_cast<std::uint8_t*>(to + at));
  }
}

template <std::size_t Step>
HWY_INLINE void move_in_steps(const char* from, std::size_t size, char* to) {
  move_step<Step>(from, to);
  for (std::size_t at = Step; at < size; at += Step) move_step<Step>(from + at, to + at);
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

// Goes on while a step past the string's end is still inside the input.
template <std::size_t Step>
HWY_INLINE void split_in_steps(StringSplit& split) {
  auto [in, in_end, rows, bytes_start, bytes, offsets] = split;
  for (; rows > 0 && static_cast<std::size_t>(in_end - in) >= 2 + Step; --rows) {
    hwy::Prefetch(in + prefetch_distance);
    Length length{static_cast<std::uint8_t>(*in), 1};
    if (Step == short_step && HWY_LIKELY(length.value <= Step)) {
      move_step<Step>(in + 1, bytes);
    } else {
      length = read_length(in);
      if (length.value > longest_kernel_string || static_cast<std::size_t>(in_end - in) < 2 + Step + length.value)
        break;
      move_in_steps<Step>(in + length.bytes, length.value, bytes);
    }
    in += length.bytes + length.value;
    bytes += length.value;
    *offsets++ = bytes - bytes_start;
  }
  split = {in, in_end, rows, bytes_start, bytes, offsets};
}

HWY_INLINE void split_exactly(StringSplit& split) {
  for (; split.rows > 0 && split.in_end - split.in >= 2; --split.rows) {
    const Length length = read_length(split.in);
    const auto rest = static_cast<std::size_t>(split.in_end - split.in) - length.bytes;
    if (length.value > longest_kernel_string || length.value > rest) return;
    std::memcpy(split.bytes, split.in + length.bytes, length.value);
    split.in += length.bytes + length.value;
    split.bytes += length.value;
    *split.offsets++ = split.bytes - split.bytes_start;
  }
}

void split_any(StringSplit& split, std::uint64_t typical_length) {
  if (typical_length < short_step * 3 / 4) {
    split_in_steps<short_step>(split);
  } else if (typical_length < 96) {
    split_in_steps<128>(split);
  } else {
    split_in_steps<256>(split);
  }
  split_exactly(split);
}

template <std::size_t Step>
HWY_INLINE void join_in_steps(StringJoin& join) {
  static_assert(Step <= buffer_padding);
  auto [bytes, offsets, rows, out, out_end] = join;
  for (std::uint64_t start = *offsets; rows > 0; --rows, start = *++offsets) {
    const std::uint64_t length = offsets[1] - start;
    if (length > longest_kernel_string || static_cast<std::size_t>(out_end - out) < 2 + length) break;
    hwy::Prefetch(bytes + start + prefetch_distance);
    const std::uint64_t continues = length > 0x7f ? 1 : 0;
    store(out, static_cast<std::uint16_t>((length & 0x7f) | continues << 7 | (length >> 7) << 8));
    out += 1 + continues;
    move_in_steps<Step>(bytes + start, length, out);
    out += length;
  }
  join = {bytes, offsets, rows, out, out_end};
}

void join_any(StringJoin& join, std::uint64_t typical_length) {
  typical_length < short_step * 3 / 4 ? join_in_steps<short_step>(join) : join_in_steps<buffer_padding>(join);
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
