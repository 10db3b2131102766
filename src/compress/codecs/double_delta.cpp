#include <algorithm>
#include <array>
#include <bit>

#include "compress/codecs/bit_reader.hpp"
#include "compress/codecs/values.hpp"

// The first value, the first delta, then how each delta differs from the one before it, in as few bits as it needs.

namespace colwire::codecs {
namespace {

/// A run of up to five ones gives the size class. A sign follows, then the magnitude less one.
[[gnu::always_inline]] inline std::uint64_t read_change(BitReader& bits) {
  static constexpr std::array<unsigned, 6> magnitude_bits{0, 6, 8, 11, 31, 63};
  const int ones = std::min(std::countl_one(bits.peek()), 5);
  bits.skip(std::min(ones + 1, 5));
  if (ones == 0) return 0;
  const bool negative = bits.read(1) != 0;
  const std::uint64_t magnitude = bits.read(magnitude_bits[ones]) + 1;
  return negative ? -magnitude : magnitude;
}

template <typename T>
void decode_values(Cursor& body, std::size_t count, char* to) {
  if (count == 0) return;
  T value = body.fixed<T>();
  to = store(to, value);
  if (count == 1) return;
  T delta = body.fixed<T>();
  to = store(to, value += delta);

  BitReader bits(body.rest());
  for (std::size_t index = 2; index < count; ++index) {
    delta += static_cast<T>(read_change(bits));
    to = store(to, value += delta);
  }
  body.bytes(bits.bytes_read());
}

}  // namespace

void decode_double_delta(Cursor& body, std::size_t size, Buffer& out) {
  const Values values = read_counted_head(body, size, out);
  with_unsigned(values.width,
                [&]<typename T>(T) { decode_values<T>(body, values.count, out.extend(values.count * sizeof(T))); });
}

}  // namespace colwire::codecs
