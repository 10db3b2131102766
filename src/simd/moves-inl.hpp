// Copies of fixed size for kernels. Highway's way to guard a header that is read once for each target:
#if defined(COLWIRE_SIMD_MOVES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef COLWIRE_SIMD_MOVES_INL
#undef COLWIRE_SIMD_MOVES_INL
#else
#define COLWIRE_SIMD_MOVES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/text_appender.hpp"

HWY_BEFORE_NAMESPACE();
namespace colwire::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t line_bytes = 64;

template <std::size_t Size>
HWY_INLINE void move_fixed(const char* from, char* to) {
  const hn::CappedTag<std::uint8_t, std::min(Size, line_bytes)> d;
  for (std::size_t at = 0; at < Size; at += hn::Lanes(d)) {
    hn::StoreU(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(from + at)), d,
               reinterpret_cast<std::uint8_t*>(to + at));
  }
}

inline constexpr std::size_t short_text = 32;
inline constexpr std::size_t medium_text = 3 * buffer_padding;

/// With no branch on the size, which would often be missed. @pre At most `medium_text` bytes, and `to` is padded.
HWY_INLINE void move_medium(PaddedView text, char* to) {
  for (std::size_t step = 0; step < medium_text; step += buffer_padding) {
    const std::size_t at = std::min(step, text.size);
    move_fixed<buffer_padding>(text.data + at, to + at);
  }
}

}  // namespace colwire::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
