#include "simd/join.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/join.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

#include "simd/moves-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace colwire::simd::HWY_NAMESPACE {

/// @pre No fixed text is longer than `FixedSize`, unless that is 0.
template <std::size_t FixedSize>
HWY_INLINE char* put_fixed(PaddedView text, char* to) {
  if constexpr (FixedSize == 1) {
    *to = *text.data;
  } else if constexpr (FixedSize != 0) {
    move_fixed<FixedSize>(text.data, to);
  } else {
    for (std::size_t at = 0; at < text.size; at += short_text) move_fixed<short_text>(text.data + at, to + at);
  }
  return to + text.size;
}

/// `row_room` is enough for a row of medium texts.
template <std::size_t FixedSize>
HWY_INLINE std::size_t join_with(const Join join, std::size_t row_room, Buffer& buffer) {
  TextAppender out(buffer);
  std::size_t row = join.first_row;
  for (; row < join.end_row && out.size() < join.enough_bytes; ++row) {
    const std::size_t start = out.size();
    char* to = out.room(row_room);
    for (JoinColumn& column : join.columns) {
      const PaddedView text = column.texts[row];
      to = put_fixed<FixedSize>(column.before, to);
      if (HWY_LIKELY(text.size < column.short_below)) {
        move_fixed<short_text>(text.data, to);
      } else if (HWY_LIKELY(text.size <= medium_text)) {
        column.short_below = 0;  // From here on the column always comes this way, which is easy to predict.
        move_medium(text, to);
      } else {
        out.move_to(to);
        to = out.room(text.size + row_room);
        std::memcpy(to, text.data, text.size);
      }
      to += text.size;
    }
    out.move_to(put_fixed<FixedSize>(join.end, to));
    if (join.joined != nullptr) join.joined[row].size = out.size() - start;
  }
  out.commit();
  return row;
}

std::size_t join_any_rows(const Join& join, Buffer& out) {
  std::size_t row_room = join.end.size, longest_fixed = join.end.size;
  for (JoinColumn& column : join.columns) {
    column.short_below = short_text + 1;
    row_room += column.before.size + medium_text;
    longest_fixed = std::max(longest_fixed, column.before.size);
  }
  if (longest_fixed <= 1) return join_with<1>(join, row_room, out);
  return longest_fixed <= short_text ? join_with<short_text>(join, row_room, out) : join_with<0>(join, row_room, out);
}

}  // namespace colwire::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colwire::simd {

HWY_EXPORT(join_any_rows);

std::size_t join_rows(const Join& join, Buffer& out) { return HWY_DYNAMIC_DISPATCH(join_any_rows)(join, out); }

}  // namespace colwire::simd
#endif
