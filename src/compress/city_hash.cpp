#include "compress/city_hash.hpp"

#include <array>
#include <bit>
#include <utility>

#include "base/bytes.hpp"

// CityHash is by Geoff Pike and Jyrki Alakuijala. Every constant and step is fixed by the checksums it must match.

namespace colwire {
namespace {

using std::rotr;
using std::uint64_t;

constexpr uint64_t k0 = 0xc3a5c85c97cb3127;
constexpr uint64_t k1 = 0xb492b66fbe98f273;
constexpr uint64_t k2 = 0x9ae16a3b2f90404f;
constexpr uint64_t k3 = 0xc949d7c7509e6557;

uint64_t word(const char* at) { return load<uint64_t>(at); }
uint64_t spread(uint64_t value) { return value ^ (value >> 47); }
uint64_t scramble(uint64_t value) { return spread(value * k1) * k1; }

uint64_t combine(uint64_t first, uint64_t second) {
  constexpr uint64_t multiplier = 0x9ddfea08eb382d69;
  return spread((second ^ spread((first ^ second) * multiplier)) * multiplier) * multiplier;
}

uint64_t hash_up_to_16(const char* at, std::size_t size) {
  if (size > 8) {
    const uint64_t last = word(at + size - 8);
    return combine(word(at), rotr(last + size, static_cast<int>(size))) ^ last;
  }
  if (size >= 4) return combine(size + (uint64_t{load<std::uint32_t>(at)} << 3), load<std::uint32_t>(at + size - 4));
  if (size == 0) return k2;
  const auto byte = [at](std::size_t index) -> uint64_t { return load<std::uint8_t>(at + index); };
  return spread((byte(0) + (byte(size / 2) << 8)) * k2 ^ (size + (byte(size - 1) << 2)) * k3) * k2;
}

Hash128 hash_below_128(const char* at, std::size_t size, Hash128 seed) {
  auto [a, b] = seed;
  uint64_t c = 0;
  uint64_t d = 0;
  if (size <= 16) {
    a = scramble(a);
    c = b * k1 + hash_up_to_16(at, size);
    d = spread(a + (size >= 8 ? word(at) : c));
  } else {
    c = combine(word(at + size - 8) + k1, a);
    d = combine(b + size, c + word(at + size - 16));
    a += d;
    for (std::size_t done = 0; done + 16 < size; done += 16) {
      a = (a ^ scramble(word(at + done))) * k1;
      b ^= a;
      c = (c ^ scramble(word(at + done + 8))) * k1;
      d ^= c;
    }
  }
  a = combine(a, c);
  b = combine(d, b);
  return {a ^ b, combine(b, a)};
}

[[gnu::always_inline]] inline Hash128 absorb_32(const char* at, uint64_t a, uint64_t b) {
  const uint64_t last = word(at + 24);
  const uint64_t start = a + word(at);
  const uint64_t sum = start + word(at + 8) + word(at + 16);
  return {sum + last, rotr(b + start + last, 21) + rotr(sum, 44) + start};
}

Hash128 hash_from_128(const char* at, std::size_t size, Hash128 seed) {
  auto [x, y] = seed;
  uint64_t z = size * k1;
  Hash128 v{.low = rotr(y ^ k1, 49) * k1 + word(at)};
  v.high = rotr(v.low, 42) * k1 + word(at + 8);
  Hash128 w{rotr(y + z, 35) * k1 + x, rotr(x + word(at + 88), 53) * k1};

  const char* const end = at + size;
  const std::size_t tail = size % 128;
  for (; at != end - tail; at += 64) {
    __builtin_prefetch(at + 2048);  // The hash is the first to touch a frame, so it would wait for memory.
    x = rotr(x + y + v.low + word(at + 16), 37) * k1 ^ w.high;
    y = rotr(y + v.high + word(at + 48), 42) * k1 ^ v.low;
    z = rotr(z ^ w.low, 33);
    v = absorb_32(at, v.high * k1, x + w.low);
    w = absorb_32(at + 32, z + w.high, y);
    std::swap(z, x);
  }
  y += rotr(w.low, 37) * k0 + z;
  x += rotr(v.low + z, 49) * k0;

  // The tail is taken backwards, and its last step may reach into bytes that were hashed already.
  for (std::size_t back = 32; back < tail + 32; back += 32) {
    y = rotr(y - x, 42) * k0 + v.high;
    w.low += word(end - back + 16);
    x = rotr(x, 49) * k0 + w.low;
    w.low += v.low;
    v = absorb_32(end - back, v.low, v.high);
  }
  x = combine(x, v.low);
  y = combine(y, w.low);
  return {combine(x + v.high, w.high) + y, combine(x + w.high, y + v.high)};
}

}  // namespace

Hash128 city_hash128(std::string_view head, std::string_view tail) {
  // The first 16 bytes only make the seed, so they alone have to be brought together.
  std::array<char, 16> start{};
  const std::size_t from_head = head.copy(start.data(), start.size());
  const std::size_t from_tail = tail.copy(start.data() + from_head, start.size() - from_head);
  tail.remove_prefix(from_tail);

  const char* const first = start.data();
  if (const std::size_t size = from_head + from_tail; size < start.size()) {
    return hash_below_128(first, 0, {word(first) ^ (size * k0), word(first + size - 8) ^ k1});
  }
  const Hash128 seed{word(first) ^ k3, word(first + 8)};
  return (tail.size() < 128 ? hash_below_128 : hash_from_128)(tail.data(), tail.size(), seed);
}

}  // namespace colwire
