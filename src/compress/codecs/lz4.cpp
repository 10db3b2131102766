#include <lz4.h>

#include <climits>

#include "base/fail.hpp"
#include "compress/codecs/codecs.hpp"

namespace colwire::codecs {

void decode_lz4(std::string_view body, std::size_t size, Buffer& out) {
  constexpr std::size_t most_per_byte = 255;  // One more length byte of a match.
  if (size > body.size() * most_per_byte || size > LZ4_MAX_INPUT_SIZE || body.size() > INT_MAX) {
    fail(ErrorCode::corrupt, "{} bytes cannot expand to {}", body.size(), size);
  }
  const int produced =
      LZ4_decompress_safe(body.data(), out.extend(size), static_cast<int>(body.size()), static_cast<int>(size));
  if (produced < 0) fail(ErrorCode::corrupt, "the body is malformed, or holds more than {} bytes", size);
  out.truncate(produced);
}

}  // namespace colwire::codecs
