#include "simd/checks.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/checks.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colwire::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

bool is_ascending(const std::uint64_t* values, std::size_t size) {
  const hn::ScalableTag<std::uint64_t> d;
  auto falls = hn::FirstN(d, 0);
  std::size_t at = 0;
  for (; at + hn::Lanes(d) < size; at += hn::Lanes(d)) {
    falls = hn::Or(falls, hn::Lt(hn::LoadU(d, values + at + 1), hn::LoadU(d, values + at)));
  }
  return hn::AllFalse(d, falls) && std::is_sorted(values + at, values + size);
}

template <typename T>
HWY_INLINE std::uint64_t largest_of(std::string_view bytes) {
  const auto* values = reinterpret_cast<const T*>(bytes.data());
  const std::size_t size = bytes.size() / sizeof(T);
  std::array<T, 64 / sizeof(T)> lanes{};
  const hn::CappedTag<T, lanes.size()> d;
  auto largest = hn::Zero(d);
  std::size_t at = 0;
  for (; at + hn::Lanes(d) <= size; at += hn::Lanes(d)) largest = hn::Max(largest, hn::LoadU(d, values + at));
  hn::StoreU(largest, d, lanes.data());
  for (; at < size; ++at) lanes[0] = std::max(lanes[0], values[at]);
  return *std::max_element(lanes.begin(), lanes.end());
}

std::uint64_t largest(std::string_view bytes, unsigned width) {
  if (width == 1) return largest_of<std::uint8_t>(bytes);
  if (width == 2) return largest_of<std::uint16_t>(bytes);
  return width == 4 ? largest_of<std::uint32_t>(bytes) : largest_of<std::uint64_t>(bytes);
}

std::size_t count(const std::uint8_t* bytes, std::size_t size, std::uint8_t wanted) {
  const hn::ScalableTag<std::uint8_t> d;
  std::size_t found = 0;
  std::size_t at = 0;
  for (; at + hn::Lanes(d) <= size; at += hn::Lanes(d)) {
    found += hn::CountTrue(d, hn::Eq(hn::LoadU(d, bytes + at), hn::Set(d, wanted)));
  }
  return found + std::count(bytes + at, bytes + size, wanted);
}

std::size_t count_negative(const std::int8_t* bytes, std::size_t size) {
  const hn::ScalableTag<std::int8_t> d;
  std::size_t found = 0;
  std::size_t at = 0;
  for (; at + hn::Lanes(d) <= size; at += hn::Lanes(d)) {
    found += hn::CountTrue(d, hn::Lt(hn::LoadU(d, bytes + at), hn::Zero(d)));
  }
  return found + std::count_if(bytes + at, bytes + size, [](std::int8_t byte) { return byte < 0; });
}

}  // namespace colwire::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colwire::simd {
namespace {

HWY_EXPORT(is_ascending);
HWY_EXPORT(largest);
HWY_EXPORT(count);
HWY_EXPORT(count_negative);

}  // namespace

bool never_decreases(std::span<const std::uint64_t> offsets) {
  return HWY_DYNAMIC_DISPATCH(is_ascending)(offsets.data(), offsets.size());
}

std::uint64_t largest_index(std::string_view indexes, unsigned width) {
  return HWY_DYNAMIC_DISPATCH(largest)(indexes, width);
}

std::size_t count_equal(std::span<const std::uint8_t> bytes, std::uint8_t wanted) {
  return HWY_DYNAMIC_DISPATCH(count)(bytes.data(), bytes.size(), wanted);
}

std::size_t count_high_bytes(std::string_view bytes) {
  return HWY_DYNAMIC_DISPATCH(count_negative)(reinterpret_cast<const std::int8_t*>(bytes.data()), bytes.size());
}

}  // namespace colwire::simd
#endif
