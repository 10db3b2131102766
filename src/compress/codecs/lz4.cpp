#include <lz4.h>

#include <climits>

#include "compress/codecs/codecs.hpp"
#include "compress/codecs/values.hpp"

namespace colwire::codecs {

std::string_view decode_lz4(Cursor& body, std::size_t size, Buffer& out, char* place) {
  const std::string_view packed = take_rest(body);
  constexpr std::size_t most_per_byte = 255;  // One more length byte of a match.
  if (size > packed.size() * most_per_byte || size > LZ4_MAX_INPUT_SIZE || packed.size() > INT_MAX) {
    fail(ErrorCode::corrupt, "{} bytes cannot expand to {}", packed.size(), size);
  }
  if (place == nullptr) place = out.extend(size);
  const int produced =
      LZ4_decompress_safe(packed.data(), place, static_cast<int>(packed.size()), static_cast<int>(size));
  if (produced < 0) fail(ErrorCode::corrupt, "the body is malformed, or holds more than {} bytes", size);
  return {place, static_cast<std::size_t>(produced)};
}

}  // namespace colwire::codecs
