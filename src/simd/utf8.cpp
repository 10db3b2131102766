#include "simd/utf8.hpp"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/utf8.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colwire::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

std::size_t valid_utf8_end(const std::uint8_t* bytes, std::size_t at, std::size_t size) {
  const hn::ScalableTag<std::uint8_t> d;
  for (; at + hn::Lanes(d) <= size; at += hn::Lanes(d)) {
    const auto byte = hn::LoadU(d, bytes + at);
    const auto back1 = hn::LoadU(d, bytes + at - 1);
    const auto back2 = hn::LoadU(d, bytes + at - 2);
    const auto back3 = hn::LoadU(d, bytes + at - 3);
    // What is left of a first byte is not zero if its character is long enough to reach this far.
    const auto reach =
        hn::Or(hn::SaturatedSub(back1, hn::Set(d, 0xbf)),
               hn::Or(hn::SaturatedSub(back2, hn::Set(d, 0xdf)), hn::SaturatedSub(back3, hn::Set(d, 0xef))));
    if (hn::AllTrue(d, hn::Eq(hn::Or(reach, hn::And(byte, hn::Set(d, 0x80))), hn::Zero(d)))) continue;

    const auto continues = hn::Eq(hn::And(byte, hn::Set(d, 0xc0)), hn::Set(d, 0x80));
    auto wrong = hn::Not(hn::Xor(continues, hn::Eq(reach, hn::Zero(d))));
    // Forms that are longer than need be, surrogates, and what is past U+10FFFF.
    const auto upper_half = hn::TestBit(byte, hn::Set(d, 0x20));
    const auto lowest_quarter = hn::Eq(hn::And(byte, hn::Set(d, 0x30)), hn::Zero(d));
    wrong = hn::Or(wrong, hn::Eq(hn::And(byte, hn::Set(d, 0xfe)), hn::Set(d, 0xc0)));
    wrong = hn::Or(wrong, hn::AndNot(upper_half, hn::Eq(back1, hn::Set(d, 0xe0))));
    wrong = hn::Or(wrong, hn::And(upper_half, hn::Eq(back1, hn::Set(d, 0xed))));
    wrong = hn::Or(wrong, hn::And(lowest_quarter, hn::Eq(back1, hn::Set(d, 0xf0))));
    wrong = hn::Or(wrong, hn::AndNot(lowest_quarter, hn::Eq(back1, hn::Set(d, 0xf4))));
    wrong = hn::Or(wrong, hn::Gt(byte, hn::Set(d, 0xf4)));
    if (!hn::AllFalse(d, wrong)) break;
  }
  return at;
}

}  // namespace colwire::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colwire::simd {
namespace {

HWY_EXPORT(valid_utf8_end);

}  // namespace

std::size_t skip_valid_utf8(std::string_view bytes, std::size_t from) {
  const auto* const data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::size_t at = HWY_DYNAMIC_DISPATCH(valid_utf8_end)(data, from, bytes.size());
  // The last character that it looked at may not be whole.
  while (at > from && (data[--at] & 0xc0) == 0x80) {
  }
  return at;
}

}  // namespace colwire::simd
#endif
