#include "simd/strings.hpp"

#include <colwire/detail/cells.hpp>

#include <algorithm>
#include <bit>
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

// Where the next string starts is all that the loop waits for: one load and one addition, in the usual case. It counts
// in addresses, which an index would make a cycle slower, and as integers, since the last lies past the bytes.
template <std::size_t Step>
HWY_INLINE void find_in_steps(StringSearch& search) {
  auto at = std::bit_cast<std::uintptr_t>(search.bytes.data());
  const std::uintptr_t last = at + std::max<std::size_t>(search.bytes.size(), 1) - 1;
  const std::uint64_t to_offset = search.end - at;
  std::uint64_t* ends = search.ends;
  for (std::uint64_t* const ends_end = ends + search.rows; ends != ends_end && at < last; *ends++ = at + to_offset) {
    const char* const length = std::bit_cast<const char*>(at);
    const std::size_t first = static_cast<std::uint8_t>(length[0]);
    std::uintptr_t next = at + 1;
    asm("" : "+r"(next));  // Or else the compiler adds the 1 after the load.
    prefetch_step<Step>(length);
    if (Step == short_step && HWY_LIKELY(first < 0x80)) {
      at = next + first;
      continue;
    }
    // Without a branch, for lengths on both sides of 128. The flag of the first byte counts as 128 too many.
    const std::size_t second = static_cast<std::uint8_t>(length[1]);
    if (HWY_UNLIKELY((((second - 1) | second) & first & 0x80) != 0)) break;  // It is 0, or a third byte follows.
    at = next + first + (((second << 7) - 127) & (0 - (first >> 7)));
  }
  search.rows -= ends - std::exchange(search.ends, ends);
  search.end = at + to_offset;
}

void find_all(StringSearch& search, std::uint64_t typical_length) {
  if (typical_length < 32) return find_in_steps<short_step>(search);
  typical_length < 96 ? find_in_steps<128>(search) : find_in_steps<256>(search);
}

/// Goes on from `row` to the last string that ends by `last_end`. @pre `Step` bytes after that are readable.
template <std::size_t Step>
HWY_INLINE std::size_t strip_until(std::uint64_t last_end, std::size_t row, const char* run,
                                   std::span<const std::uint64_t> ends, char* bytes, std::uint64_t* offsets) {
  std::uint64_t size = offsets[row];
  for (; row + 1 < ends.size() && ends[row + 1] <= last_end; offsets[++row] = size) {
    const std::string_view text = detail::after_length(run + ends[row], ends[row + 1] - ends[row]);
    prefetch_step<Step>(text.data());
    move_in_steps<Step>(text.data(), text.size(), bytes + size);
    size += text.size();
  }
  return row;
}

void strip_any(std::string_view run, std::span<const std::uint64_t> ends, char* bytes, std::uint64_t* offsets) {
  constexpr std::size_t longest_step = 256;
  const std::size_t typical_length = run.size() / ends.size();
  std::size_t row = 0;
  offsets[0] = 0;
  if (typical_length >= 24 && run.size() >= longest_step) {
    const std::uint64_t last_end = run.size() - longest_step;
    row = typical_length < 96 ? strip_until<128>(last_end, row, run.data(), ends, bytes, offsets)
                              : strip_until<longest_step>(last_end, row, run.data(), ends, bytes, offsets);
  }
  strip_until<short_step>(run.size(), row, run.data(), ends, bytes, offsets);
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

HWY_EXPORT(find_all);
HWY_EXPORT(strip_any);
HWY_EXPORT(join_any);

}  // namespace

void find_strings(StringSearch& search, std::uint64_t typical_length) {
  HWY_DYNAMIC_DISPATCH(find_all)(search, typical_length);
}

void strip_lengths(std::string_view run, std::span<const std::uint64_t> ends, char* bytes, std::uint64_t* offsets) {
  HWY_DYNAMIC_DISPATCH(strip_any)(run, ends, bytes, offsets);
}

void join_strings(StringJoin& join, std::uint64_t typical_length) {
  HWY_DYNAMIC_DISPATCH(join_any)(join, typical_length);
}

}  // namespace colwire::simd
#endif
