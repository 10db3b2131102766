#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/fail.hpp"
#include "compress/method.hpp"

// Floats in blocks of 1024. The standard variant stores them as decimal integers. The RD variant, for "real doubles",
// looks up their high bits in a small dictionary. Floats that fit neither scheme follow their block as exceptions.

namespace colwire::codecs {
namespace {

constexpr std::size_t block_values = 1024;

template <typename T>
using Block = std::array<T, block_values>;

/// Value `i` is in lane `i % lanes`. Each lane is packed from the low bit up, and the lanes' words are interleaved.
template <typename Word>
Block<Word> unpack(Cursor& body, unsigned bits) {
  constexpr unsigned word_bits = 8 * sizeof(Word);
  constexpr std::size_t lanes = block_values / word_bits;
  using Row = std::array<Word, lanes>;

  if (bits > word_bits) fail(ErrorCode::corrupt, "expected at most {} bits a value, found {}", 8 * sizeof(Word), bits);
  Block<Word> values{};
  if (bits == 0) return values;
  const char* const packed = body.bytes(bits * sizeof(Row)).data();
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits);
  for (unsigned row = 0; row < word_bits; ++row) {
    const unsigned first_bit = row * bits;
    const unsigned shift = first_bit % word_bits;
    const Row low = load<Row>(packed + first_bit / word_bits * sizeof(Row));
    const Row high = load<Row>(packed + (first_bit + bits - 1) / word_bits * sizeof(Row));
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      // A value that lies in one word has `high` equal to `low`, and the mask removes it again.
      const std::uint64_t upper = std::uint64_t{high[lane]} << (word_bits - 1 - shift) << 1;
      values[row * lanes + lane] = static_cast<Word>((low[lane] >> shift | upper) & mask);
    }
  }
  return values;
}

template <typename T>
void patch_exceptions(Cursor& body, std::size_t exceptions, std::size_t count, char* to) {
  for (; exceptions > 0; --exceptions) {
    const auto index = body.fixed<std::uint16_t>();
    if (index >= count) fail(ErrorCode::corrupt, "expected an exception's index below {}, found {}", count, index);
    std::memcpy(to + index * sizeof(T), body.bytes(sizeof(T)).data(), sizeof(T));
  }
}

template <typename Math>
Math power_of_ten(unsigned exponent) {
  Math power = 1;
  while (exponent-- > 0) power *= 10;  // Exact for every exponent that is allowed.
  return power;
}

/// A float is its integer times 10^factor times 10^-exponent. The writer checked each one against exactly these two
/// roundings in `Math`. There is no sum, so a compiler has nothing to fuse.
template <typename Math>
class Scale {
 public:
  Scale(unsigned factor, unsigned exponent)
      : up_(power_of_ten<Math>(factor)), down_(1 / power_of_ten<Math>(exponent)) {}
  Math operator()(Math value) const { return value * up_ * down_; }

 private:
  Math up_;
  Math down_;
};

template <typename Float, typename Math>
class Decimals {
 public:
  void decode_block(Cursor& body, std::size_t count, Buffer& out) {
    const unsigned exponent = body.fixed<std::uint8_t>();
    if (exponent == 0xff) return out.append(body.bytes(count * sizeof(Float)));
    const unsigned factor = body.fixed<std::uint8_t>();
    if (const unsigned most = sizeof(Float) == 4 ? 9 : 18, found = std::max(exponent, factor); found > most) {
      fail(ErrorCode::corrupt, "expected an exponent of at most {}, found {}", most, found);
    }
    const auto exceptions = body.fixed<std::uint16_t>();
    const unsigned bits = body.fixed<std::uint8_t>();
    const auto base = body.fixed<std::uint64_t>();
    const Block<std::uint64_t> offsets = unpack<std::uint64_t>(body, bits);
    const auto integer = [&](std::size_t index) {
      return static_cast<Math>(static_cast<std::int64_t>(base + offsets[index]));
    };

    const Scale<Math> to_float(factor, exponent);
    char* const to = out.extend(count * sizeof(Float));
    for (std::size_t index = 0; index < count; ++index) {
      store(to + index * sizeof(Float), static_cast<Float>(to_float(integer(index))));
    }
    patch_exceptions<Float>(body, exceptions, count, to);

    if constexpr (sizeof(Math) > sizeof(Float)) {
      const Scale<Math> to_integer(exponent, factor);
      for (std::size_t index = 0; index < count; ++index) {
        const auto value = load<Float>(to + index * sizeof(Float));
        const Math chosen = std::rint(to_integer(value));
        const bool encodable = value != 0 && std::abs(chosen) < 0x1p51 && static_cast<Float>(to_float(chosen)) == value;
        if (encodable && chosen != integer(index)) contradicted_ = true;
      }
    }
  }

  /// Whether some value was stored otherwise than a writer that scales in `Math` would have stored it.
  bool contradicted() const { return contradicted_; }

 private:
  bool contradicted_ = false;
};

template <typename Word>
class RealDoubles {
 public:
  explicit RealDoubles(Cursor& body) {
    const unsigned left_bits = body.fixed<std::uint8_t>();
    size_ = body.fixed<std::uint8_t>();
    if (left_bits == 0 || left_bits > 16 || size_ == 0 || size_ > dictionary_.size()) {
      fail(ErrorCode::corrupt, "expected a dictionary of 1 to 8 entries of 1 to 16 bits, found {} of {}", size_,
           left_bits);
    }
    right_bits_ = 8 * sizeof(Word) - left_bits;
    for (unsigned index = 0; index < size_; ++index) {
      const Word entry = body.fixed<std::uint16_t>();
      if (entry >> left_bits != 0) fail(ErrorCode::corrupt, "expected an entry of {} bits, found {}", left_bits, entry);
      dictionary_[index] = entry << right_bits_;
    }
  }

  void decode_block(Cursor& body, std::size_t count, Buffer& out) const {
    const auto exceptions = body.fixed<std::uint16_t>();
    if (exceptions == 0xffff) return out.append(body.bytes(count * sizeof(Word)));
    const Block<std::uint16_t> keys = unpack<std::uint16_t>(body, std::bit_width(size_ - 1));
    const Block<Word> rights = unpack<Word>(body, right_bits_);

    char* const to = out.extend(count * sizeof(Word));
    for (std::size_t index = 0; index < count; ++index) {
      const unsigned key = keys[index];
      if (key >= size_) fail(ErrorCode::corrupt, "expected a dictionary index below {}, found {}", size_, key);
      store(to + index * sizeof(Word), dictionary_[key] | rights[index]);
    }
    patch_exceptions<Word>(body, exceptions, count, to);
  }

 private:
  std::array<Word, 8> dictionary_{};
  unsigned size_;
  unsigned right_bits_;
};

template <typename Scheme>
Scheme decode_blocks(Scheme scheme, Cursor& body, std::size_t count, Buffer& out) {
  for (std::size_t done = 0; done < count; done += block_values) {
    scheme.decode_block(body, std::min(count - done, block_values), out);
  }
  return scheme;
}

/// ClickHouse 26.7 scales Float32 in single precision and 26.9 in double, under the same version byte, and the results
/// can differ in the last bit. This follows 26.9 unless the frame proves that 26.9 did not write it.
void decode_float32_decimals(Cursor& body, std::size_t count, Buffer& out) {
  Cursor again = body;
  if (!decode_blocks(Decimals<float, double>(), body, count, out).contradicted()) return;
  out.clear();
  decode_blocks(Decimals<float, float>(), again, count, out);
}

}  // namespace

void decode_alp(Cursor& body, std::size_t size, Buffer& out) {
  constexpr unsigned standard = 0x01;
  constexpr unsigned real_doubles = 0x11;
  const unsigned variant = body.fixed<std::uint8_t>();
  const unsigned width = body.fixed<std::uint8_t>();
  const auto values_per_block = body.fixed<std::uint16_t>();
  if ((variant != standard && variant != real_doubles) || values_per_block != block_values) {
    fail(ErrorCode::unsupported, "expected version 0x01 or 0x11 with blocks of {}, found {:#04x} with blocks of {}",
         block_values, variant, values_per_block);
  }
  if (width != 4 && width != 8) fail(ErrorCode::corrupt, "expected floats of 4 or 8 bytes, found a width of {}", width);

  const std::size_t count = size / width;
  if (variant == standard && width == 4) {
    decode_float32_decimals(body, count, out);
  } else if (variant == standard) {
    decode_blocks(Decimals<double, double>(), body, count, out);
  } else if (width == 4) {
    decode_blocks(RealDoubles<std::uint32_t>(body), body, count, out);
  } else {
    decode_blocks(RealDoubles<std::uint64_t>(body), body, count, out);
  }
}

}  // namespace colwire::codecs
