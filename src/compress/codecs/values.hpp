#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"
#include "base/cursor.hpp"
#include "base/fail.hpp"

// What the codecs have in common that see a frame as values of one width.

namespace colwire::codecs {

inline std::string_view take_rest(Cursor& body) { return body.bytes(body.rest().size()); }

/// Calls `call` with a zero of the unsigned type that has `width` bytes.
template <typename Call>
void with_unsigned(std::size_t width, Call call) {
  switch (width) {
    case 1: return call(std::uint8_t{});
    case 2: return call(std::uint16_t{});
    case 4: return call(std::uint32_t{});
    case 8: return call(std::uint64_t{});
    default: fail(ErrorCode::corrupt, "expected values of 1, 2, 4 or 8 bytes, found a width of {}", width);
  }
}

struct Values {
  std::size_t width;
  std::size_t count;
};

/// A frame need not hold whole values. The bytes left over come first, as they are; this moves them to `out`.
inline Values split_into_values(Cursor& body, std::size_t size, std::size_t width, Buffer& out) {
  if (width == 0) fail(ErrorCode::corrupt, "expected the width of a value, found 0");
  out.append(body.bytes(size % width));
  return {width, size / width};
}

/// How Delta, DoubleDelta, Gorilla and GCD start.
inline Values read_head(Cursor& body, std::size_t size, Buffer& out) {
  const std::size_t width = body.fixed<std::uint8_t>();
  body.bytes(1);  // The number of bytes left over. The server, too, works it out from the size.
  return split_into_values(body, size, width, out);
}

/// How DoubleDelta and Gorilla start. Both spend at least one bit on each value.
inline Values read_counted_head(Cursor& body, std::size_t size, Buffer& out) {
  const Values values = read_head(body, size, out);
  if (const auto count = body.fixed<std::uint32_t>(); count != values.count) {
    fail(ErrorCode::corrupt, "expected {} values, found {}", values.count, count);
  }
  if (values.count / 8 > body.rest().size()) {
    fail(ErrorCode::corrupt, "{} bytes cannot hold {} values", body.rest().size(), values.count);
  }
  return values;
}

}  // namespace colwire::codecs
