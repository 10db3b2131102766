#include <algorithm>
#include <bit>
#include <random>

#include "base/fail.hpp"
#include "compress/method.hpp"

// Two hash tables guess each float, one from the values before it and one from their differences. A nibble names the
// better guess and counts the high bytes that it got right; the other bytes follow, XORed with the guess.

namespace colwire::codecs {
namespace {

constexpr unsigned highest_level = 28;

/// 2^level zeros, of which at most `uses` are ever looked at. The level may ask for gigabytes, so a table that would
/// stay mostly unused keeps only the entries that are used.
template <typename T>
class Table {
 public:
  Table(unsigned level, std::size_t uses)
      : index_mask_((std::uint32_t{1} << level) - 1),
        slot_bits_(std::min(level, std::max(12U, static_cast<unsigned>(std::bit_width(uses)) + 1))),
        values_(Buffer::filled(sizeof(T) << slot_bits_, 0)) {
    if (slot_bits_ < level) keys_ = Buffer::filled(sizeof(std::uint32_t) << slot_bits_, 0);
  }

  T& operator[](std::uint32_t hash) {
    const std::uint32_t index = hash & index_mask_;
    return values_.as<T>()[keys_.empty() ? index : claim_slot(index + 1)];
  }

 private:
  std::size_t claim_slot(std::uint32_t key) {
    // The input chooses the keys, and must not know which of them collide.
    static const std::uint64_t multiplier = std::mt19937_64(std::random_device()())() | 1;
    const std::span<std::uint32_t> keys = keys_.as<std::uint32_t>();
    std::size_t slot = key * multiplier >> (64 - slot_bits_);
    for (std::size_t step = 1; keys[slot] != 0 && keys[slot] != key; ++step) slot = (slot + step) & (keys.size() - 1);
    keys[slot] = key;
    return slot;
  }

  std::uint32_t index_mask_;
  unsigned slot_bits_;
  Buffer values_;
  Buffer keys_;
};

template <typename T>
class Predictor {
 public:
  Predictor(unsigned level, std::size_t count) : values_(level, count), deltas_(level, count) {}

  T decode(unsigned nibble, Cursor& body) {
    T& guessed_value = values_[value_hash_];
    T& guessed_delta = deltas_[delta_hash_];
    const T value = read_residue(nibble & 7, body) ^ ((nibble & 8) != 0 ? previous_ + guessed_delta : guessed_value);
    const T delta = value - std::exchange(previous_, value);
    guessed_value = value;
    guessed_delta = delta;
    value_hash_ = value_hash_ << (is_double ? 6 : 1) ^ static_cast<std::uint32_t>(value >> (is_double ? 48 : 22));
    delta_hash_ = delta_hash_ << (is_double ? 2 : 4) ^ static_cast<std::uint32_t>(delta >> (is_double ? 40 : 23));
    return value;
  }

 private:
  static constexpr bool is_double = sizeof(T) == 8;

  static T read_residue(unsigned zero_bytes, Cursor& body) {
    if (is_double && zero_bytes >= 4) ++zero_bytes;  // Three bits cannot count from 0 to 8, so 4 is left out.
    if (zero_bytes > sizeof(T)) fail(ErrorCode::corrupt, "expected at most 4 zero bytes, found {}", zero_bytes);
    const bool whole_word_readable = body.rest().size() >= sizeof(T);
    const std::string_view bytes = body.bytes(sizeof(T) - zero_bytes);
    const unsigned half_shift = 4 * zero_bytes;  // In two steps, since shifting out a whole word is undefined.
    if (whole_word_readable) return load<T>(bytes.data()) & (~T{0} >> half_shift >> half_shift);
    T residue = 0;
    std::memcpy(&residue, bytes.data(), bytes.size());
    return residue;
  }

  Table<T> values_;
  Table<T> deltas_;
  std::uint32_t value_hash_ = 0;
  std::uint32_t delta_hash_ = 0;
  T previous_ = 0;
};

template <typename T>
void decode_pairs(Cursor& body, std::size_t size, unsigned level, Buffer& out) {
  const std::size_t pairs = (size + 2 * sizeof(T) - 1) / (2 * sizeof(T));
  if (pairs > body.rest().size()) fail(ErrorCode::corrupt, "{} bytes cannot expand to {}", body.rest().size(), size);
  Predictor<T> predictor(level, 2 * pairs);
  char* to = out.extend(size);  // The zeros that fill up the last pair land in the buffer's padding.
  static_assert(2 * sizeof(T) <= buffer_padding);
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const unsigned nibbles = body.fixed<std::uint8_t>();
    to = store(to, predictor.decode(nibbles >> 4, body));
    to = store(to, predictor.decode(nibbles & 15, body));
  }
}

}  // namespace

void decode_fpc(Cursor& body, std::size_t size, Buffer& out) {
  const unsigned width = body.fixed<std::uint8_t>();
  const unsigned level = body.fixed<std::uint8_t>();
  if (level == 0 || level > highest_level) {
    fail(ErrorCode::corrupt, "expected a level from 1 to {}, found {}", highest_level, level);
  }
  if (width == 4) return decode_pairs<std::uint32_t>(body, size, level, out);
  if (width == 8) return decode_pairs<std::uint64_t>(body, size, level, out);
  fail(ErrorCode::corrupt, "expected floats of 4 or 8 bytes, found a width of {}", width);
}

}  // namespace colwire::codecs
