#include "simd/base64.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/base64.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

// Each lane holds one whole group: its three bytes, or its four characters, stand in as many vectors. No step
// crosses lanes, so the same code serves every width down to one.

HWY_BEFORE_NAMESPACE();
namespace colwire::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::uint8_t, 64>;
using Bytes = hn::Vec<Tag>;
constexpr std::size_t max_lanes = 64;

HWY_INLINE Bytes all(int value) { return hn::Set(Tag(), static_cast<std::uint8_t>(value)); }

// As signed bytes, which x86 compares in one step. Bytes from 0x80 on are above nothing.
HWY_INLINE auto above(Bytes values, int bound) {
  const hn::RebindToSigned<Tag> d;
  return hn::RebindMask(Tag(), hn::Gt(hn::BitCast(d, values), hn::Set(d, static_cast<std::int8_t>(bound))));
}

HWY_INLINE Bytes to_characters(Bytes sextets) {
  Bytes shift = hn::IfThenElse(above(sextets, 25), all('a' - 26), all('A'));
  shift = hn::IfThenElse(above(sextets, 51), all('0' - 52), shift);
  shift = hn::IfThenElse(above(sextets, 61), all('+' - 62), shift);
  shift = hn::IfThenElse(above(sextets, 62), all('/' - 63), shift);
  return hn::Add(sextets, shift);
}

// A character outside the alphabet gives some sextet too, but not one that `to_characters` turns back into it.
HWY_INLINE Bytes to_sextets(Bytes characters, Bytes& wrong) {
  Bytes shift = hn::IfThenElse(above(characters, '+'), all(63 - '/'), all(62 - '+'));
  shift = hn::IfThenElse(above(characters, '/'), all(52 - '0'), shift);
  shift = hn::IfThenElse(above(characters, '9'), all(-'A'), shift);
  shift = hn::IfThenElse(above(characters, 'Z'), all(26 - 'a'), shift);
  const Bytes sextets = hn::And(hn::Add(characters, shift), all(63));
  wrong = hn::Or(wrong, hn::Xor(to_characters(sextets), characters));
  return sextets;
}

HWY_INLINE void encode_groups(const std::uint8_t* in, std::uint8_t* out) {
  Bytes a, b, c;
  hn::LoadInterleaved3(Tag(), in, a, b, c);
  const Bytes second = hn::And(hn::Or(hn::ShiftLeft<4>(a), hn::ShiftRight<4>(b)), all(63));
  const Bytes third = hn::And(hn::Or(hn::ShiftLeft<2>(b), hn::ShiftRight<6>(c)), all(63));
  hn::StoreInterleaved4(to_characters(hn::ShiftRight<2>(a)), to_characters(second), to_characters(third),
                        to_characters(hn::And(c, all(63))), Tag(), out);
}

HWY_INLINE void decode_groups(const std::uint8_t* in, std::uint8_t* out, Bytes& wrong) {
  Bytes a, b, c, d;
  hn::LoadInterleaved4(Tag(), in, a, b, c, d);
  a = to_sextets(a, wrong);
  b = to_sextets(b, wrong);
  c = to_sextets(c, wrong);
  d = to_sextets(d, wrong);
  hn::StoreInterleaved3(hn::Or(hn::ShiftLeft<2>(a), hn::ShiftRight<4>(b)),
                        hn::Or(hn::ShiftLeft<4>(b), hn::ShiftRight<2>(c)), hn::Or(hn::ShiftLeft<6>(c), d), Tag(), out);
}

// Both write up to a whole round of vectors past the output's end.

void encode(const std::uint8_t* in, std::size_t size, std::uint8_t* out) {
  const std::size_t lanes = hn::Lanes(Tag());
  for (; size >= 3 * lanes; size -= 3 * lanes, in += 3 * lanes, out += 4 * lanes) encode_groups(in, out);
  std::uint8_t rest[3 * max_lanes] = {};
  std::copy_n(in, size, rest);
  encode_groups(rest, out);
}

bool decode(const std::uint8_t* in, std::size_t size, std::uint8_t* out) {
  const std::size_t lanes = hn::Lanes(Tag());
  Bytes wrong = all(0);
  for (; size >= 4 * lanes; size -= 4 * lanes, in += 4 * lanes, out += 3 * lanes) decode_groups(in, out, wrong);
  std::uint8_t rest[4 * max_lanes];
  std::memset(rest, 'A', sizeof(rest));
  std::copy_n(in, size, rest);
  decode_groups(rest, out, wrong);
  return hn::AllTrue(Tag(), hn::Eq(wrong, all(0)));
}

}  // namespace colwire::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colwire::simd {
namespace {

HWY_EXPORT(encode);
HWY_EXPORT(decode);

constexpr std::size_t overrun_bytes = 4 * 64;
constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const std::uint8_t* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

}  // namespace

void encode_base64(std::string_view bytes, Buffer& text) {
  const std::size_t size = (bytes.size() + 2) / 3 * 4;
  const std::size_t padding = (3 - bytes.size() % 3) % 3;
  char* out = text.room(size + overrun_bytes);
  HWY_DYNAMIC_DISPATCH(encode)(unsigned_data(bytes), bytes.size(), reinterpret_cast<std::uint8_t*>(out));
  std::memset(out + size - padding, '=', padding);
  text.commit(out + size);
}

std::optional<std::size_t> decode_base64(std::string_view text, Buffer& bytes) {
  if (text.size() % 4 == 0) text.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0);
  const std::size_t size = text.size() * 3 / 4;
  char* out = bytes.room(size + overrun_bytes);
  if (!HWY_DYNAMIC_DISPATCH(decode)(unsigned_data(text), text.size(), reinterpret_cast<std::uint8_t*>(out))) {
    return text.find_first_not_of(alphabet);
  }
  if (text.size() % 4 == 1) return text.size() - 1;  // Six bits make no byte.
  bytes.commit(out + size);
  return std::nullopt;
}

}  // namespace colwire::simd
#endif
