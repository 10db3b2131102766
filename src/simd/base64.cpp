#include "simd/base64.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/base64.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

// A group is three bytes, or four characters, and has a 32-bit lane to itself. The method is Muła and Lemire's.
// Plain loops take the groups that do not fill a vector.

#ifndef COLWIRE_BASE64_TABLES  // This file is included again for each target.
#define COLWIRE_BASE64_TABLES
namespace colwire::simd {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

template <typename T, std::size_t Size, typename Entry>
constexpr std::array<T, Size> table_of(Entry entry) {
  std::array<T, Size> table{};
  for (std::size_t i = 0; i < Size; ++i) table[i] = static_cast<T>(entry(i));
  return table;
}

/// Negative outside the alphabet.
constexpr auto sextet_of =
    table_of<std::int32_t, 256>([](std::size_t code) { return alphabet.find(static_cast<char>(code)); });

void encode_group(const std::uint8_t* in, std::uint8_t* out) {
  const unsigned bits = in[0] << 16 | in[1] << 8 | in[2];
  for (int i = 0; i < 4; ++i) out[i] = alphabet[bits >> (18 - 6 * i) & 63];
}

bool decode_group(const std::uint8_t* in, std::uint8_t* out) {
  const int bits = sextet_of[in[0]] << 18 | sextet_of[in[1]] << 12 | sextet_of[in[2]] << 6 | sextet_of[in[3]];
  for (int i = 0; i < 3; ++i) out[i] = static_cast<std::uint8_t>(bits >> (16 - 8 * i));
  return bits >= 0;
}

}  // namespace
}  // namespace colwire::simd
#endif

HWY_BEFORE_NAMESPACE();
namespace colwire::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE std::size_t encode_vectors(const std::uint8_t*, std::size_t, std::uint8_t*) { return 0; }
HWY_INLINE std::size_t decode_vectors(const std::uint8_t*, std::size_t, std::uint8_t*) { return 0; }
#else
using U8 = hn::CappedTag<std::uint8_t, 64>;
using I8 = hn::Repartition<std::int8_t, U8>;
using U16 = hn::Repartition<std::uint16_t, U8>;
using I16 = hn::Repartition<std::int16_t, U8>;
using I32 = hn::Repartition<std::int32_t, U8>;
using Bytes = hn::Vec<U8>;

constexpr std::size_t prefetch_distance = 4096;

/// In every 16 bytes of a vector.
template <typename Entry>
HWY_INLINE Bytes byte_table(Entry /*entry*/) {
  alignas(16) static constexpr auto table = table_of<std::uint8_t, 16>(Entry());
  return hn::LoadDup128(U8(), table.data());
}

/// For `TableLookupLanes`.
template <typename Source>
HWY_INLINE auto lane_order(Source /*source*/) {
  static constexpr auto table = table_of<std::int32_t, 16>(Source());
  return hn::IndicesFromVec(I32(), hn::Min(hn::LoadU(I32(), table.data()), hn::Set(I32(), hn::Lanes(I32()) - 1)));
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> pairs(std::uint32_t even, std::uint32_t odd) {
  return hn::BitCast(Tag(), hn::Set(I32(), static_cast<std::int32_t>(even | odd << 16)));
}

// Both return how many groups they did.

HWY_INLINE std::size_t encode_vectors(const std::uint8_t* in, std::size_t groups, std::uint8_t* out) {
  const auto twelve_in_sixteen = lane_order([](std::size_t i) { return i - i / 4; });
  // The bytes a, b, c become the numbers ab and bc, which hold two sextets each.
  const Bytes overlap = byte_table([](std::size_t i) { return i / 4 * 3 + std::array{1, 0, 2, 1}[i % 4]; });
  // For the capitals, the small letters, and each of the twelve other characters.
  const Bytes shifts = byte_table([](std::size_t range) {
    const std::size_t sextet = range == 0 ? 0 : std::min<std::size_t>(50 + range, 63);
    return alphabet[sextet] - sextet;
  });

  std::size_t done = 0;
  for (; 3 * (groups - done) >= hn::Lanes(U8()); done += hn::Lanes(I32())) {
    hwy::Prefetch(in + 3 * done + prefetch_distance);
    const auto spaced = hn::TableLookupLanes(hn::BitCast(I32(), hn::LoadU(U8(), in + 3 * done)), twelve_in_sixteen);
    const auto bits = hn::BitCast(U16(), hn::TableLookupBytes(hn::BitCast(U8(), spaced), overlap));
    const auto firsts = hn::MulHigh(hn::And(bits, pairs<U16>(63 << 10, 63 << 6)), pairs<U16>(1 << 6, 1 << 10));
    const auto seconds = hn::Mul(hn::And(bits, pairs<U16>(63 << 4, 63)), pairs<U16>(1 << 4, 1 << 8));
    const Bytes sextets = hn::BitCast(U8(), hn::Or(firsts, seconds));
    const auto past_capitals = hn::VecFromMask(I8(), hn::Gt(hn::BitCast(I8(), sextets), hn::Set(I8(), 25)));
    const Bytes ranges = hn::Sub(hn::SaturatedSub(sextets, hn::Set(U8(), 51)), hn::BitCast(U8(), past_capitals));
    hn::StoreU(hn::Add(sextets, hn::TableLookupBytes(shifts, ranges)), U8(), out + 4 * done);
  }
  return done;
}

HWY_INLINE std::size_t decode_vectors(const std::uint8_t* in, std::size_t groups, std::uint8_t* out) {
  // A character's halves are its row and column in the ASCII chart. Rows past the chart count as row 0.
  const Bytes row_bits = byte_table([](std::size_t row) { return row < 8 ? 1 << row : 1; });
  const Bytes foreign_rows = byte_table([](std::size_t column) {
    unsigned rows = 0;
    for (std::size_t row = 0; row < 8; ++row) rows |= sextet_of[16 * row + column] < 0 ? 1 << row : 0;
    return rows;
  });
  // By row, but '/' shares its row with '+', and so takes the one before.
  const Bytes shifts = byte_table([](std::size_t row) {
    const char example = "A/+0AAaa"[row % 8];
    return sextet_of[example] - example;
  });
  const Bytes big_endian = byte_table([](std::size_t i) { return i % 12 / 3 * 4 + 2 - i % 3; });
  const auto gapless = lane_order([](std::size_t i) { return i + i / 3; });

  std::size_t done = 0;
  for (; groups - done >= hn::Lanes(I32()); done += hn::Lanes(I32())) {
    hwy::Prefetch(in + 4 * done + prefetch_distance);
    const Bytes text = hn::LoadU(U8(), in + 4 * done);
    const Bytes rows = hn::ShiftRight<4>(text), columns = hn::And(text, hn::Set(U8(), 15));
    const Bytes foreign = hn::And(hn::TableLookupBytes(row_bits, rows), hn::TableLookupBytes(foreign_rows, columns));
    if (!hn::AllTrue(U8(), hn::Eq(foreign, hn::Zero(U8())))) break;
    const Bytes slashes = hn::VecFromMask(U8(), hn::Eq(text, hn::Set(U8(), '/')));
    const auto sextets = hn::BitCast(U16(), hn::Add(text, hn::TableLookupBytes(shifts, hn::Add(rows, slashes))));
    const auto twelves = hn::Or(hn::ShiftLeft<6>(hn::And(sextets, hn::Set(U16(), 63))), hn::ShiftRight<8>(sextets));
    auto odd = hn::Zero(I32());
    const auto even =
        hn::ReorderWidenMulAccumulate(I32(), hn::BitCast(I16(), twelves), pairs<I16>(1 << 12, 1), hn::Zero(I32()), odd);
    const Bytes bytes = hn::TableLookupBytes(hn::BitCast(U8(), hn::RearrangeToOddPlusEven(even, odd)), big_endian);
    hn::StoreU(hn::BitCast(U8(), hn::TableLookupLanes(hn::BitCast(I32(), bytes), gapless)), U8(), out + 3 * done);
  }
  return done;
}
#endif

void encode(const std::uint8_t* in, std::size_t groups, std::uint8_t* out) {
  for (std::size_t i = encode_vectors(in, groups, out); i < groups; ++i) encode_group(in + 3 * i, out + 4 * i);
}

std::size_t decode(const std::uint8_t* in, std::size_t groups, std::uint8_t* out) {
  std::size_t done = decode_vectors(in, groups, out);
  while (done < groups && decode_group(in + 4 * done, out + 3 * done)) ++done;
  return done;
}

}  // namespace colwire::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colwire::simd {
namespace {

HWY_EXPORT(encode);
HWY_EXPORT(decode);

const std::uint8_t* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

}  // namespace

void encode_base64(std::string_view bytes, Buffer& text) {
  const std::size_t groups = bytes.size() / 3, rest = bytes.size() % 3;
  auto* out = reinterpret_cast<std::uint8_t*>(text.extend((bytes.size() + 2) / 3 * 4));
  HWY_DYNAMIC_DISPATCH(encode)(unsigned_data(bytes), groups, out);
  if (rest == 0) return;
  std::array<std::uint8_t, 3> last{};
  std::ranges::copy(bytes.substr(3 * groups), last.begin());
  encode_group(last.data(), out + 4 * groups);
  std::fill_n(out + 4 * groups + rest + 1, 3 - rest, '=');
}

std::size_t decode_base64_groups(std::string_view text, Buffer& bytes) {
  char* out = bytes.room(text.size() / 4 * 3);
  const std::size_t groups =
      HWY_DYNAMIC_DISPATCH(decode)(unsigned_data(text), text.size() / 4, reinterpret_cast<std::uint8_t*>(out));
  bytes.commit(out + 3 * groups);
  return 4 * groups;
}

std::optional<std::size_t> decode_base64(std::string_view text, Buffer& bytes) {
  if (text.size() % 4 == 0) text.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0);
  const std::size_t size_before = bytes.size();
  const std::size_t done = decode_base64_groups(text, bytes);
  const std::size_t foreign = text.find_first_not_of(alphabet, done), rest = text.size() - done;
  if (foreign != std::string_view::npos || rest == 1) {  // Six bits make no byte.
    bytes.truncate(size_before);
    return std::min(foreign, text.size() - 1);
  }
  if (rest == 0) return std::nullopt;
  std::array<char, 4> last{'A', 'A', 'A', 'A'};
  std::ranges::copy(text.substr(done), last.begin());
  decode_base64_groups({last.data(), last.size()}, bytes);
  bytes.truncate(bytes.size() - (4 - rest));
  return std::nullopt;
}

}  // namespace colwire::simd
#endif
