#include <bit>

#include "compress/codecs/bit_reader.hpp"
#include "compress/codecs/values.hpp"

// The first value, then for each later one the window of bits in which it differs from the one before it.

namespace colwire::codecs {
namespace {

template <typename T>
void decode_xors(Cursor& body, std::size_t count, char* to) {
  constexpr unsigned value_bits = 8 * sizeof(T);
  constexpr unsigned length_bits = std::bit_width(value_bits);

  if (count == 0) return;
  T value = body.fixed<T>();
  to = store(to, value);

  BitReader bits(body.rest());
  unsigned leading = 0;
  unsigned length = 0;
  for (std::size_t index = 1; index < count; ++index) {
    if (const bool differs = bits.read(1) != 0; differs) {
      if (const bool new_window = bits.read(1) != 0; new_window) {
        leading = static_cast<unsigned>(bits.read(length_bits - 1));
        length = static_cast<unsigned>(bits.read(length_bits));
      }
      if (length == 0 || leading + length > value_bits) {
        fail(ErrorCode::corrupt, "expected a window inside {} bits, found {} bits after {}", unsigned{value_bits},
             length, leading);
      }
      value ^= static_cast<T>(bits.read(length) << (value_bits - leading - length));
    }
    to = store(to, value);
  }
  body.bytes(bits.bytes_read());
}

}  // namespace

void decode_gorilla(Cursor& body, std::size_t size, Buffer& out) {
  const Values values = read_counted_head(body, size, out);
  with_unsigned(values.width,
                [&]<typename T>(T) { decode_xors<T>(body, values.count, out.extend(values.count * sizeof(T))); });
}

}  // namespace colwire::codecs
