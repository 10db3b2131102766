#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

#include "compress/codecs/codecs.hpp"
#include "compress/codecs/values.hpp"

namespace colwire::codecs {

void ZstdDecoder::Free::operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }

std::string_view ZstdDecoder::decode(Cursor& body, std::size_t size, Buffer& out, char* place) {
  const std::string_view packed = take_rest(body);
  if (!context_) context_.reset(ZSTD_createDCtx());
  if (!context_) fail(ErrorCode::limit_exceeded, "out of memory: cannot create a zstd context");

  // Four bytes of zstd can stand for 128 KiB, so the size of a body says little. A claim far beyond the usual 1 MiB
  // is believed in steps, each earned by overflowing the one before.
  constexpr std::size_t believed_bytes = std::size_t{4} << 20;
  for (std::size_t step = std::max(believed_bytes, packed.size() * 16);; step *= 4) {
    const std::size_t room = std::min(step, size);
    out.clear();
    char* const plain = place != nullptr ? place : out.extend(room);
    const std::size_t result = ZSTD_decompressDCtx(context_.get(), plain, room, packed.data(), packed.size());
    if (ZSTD_isError(result) == 0) return {plain, result};
    if (ZSTD_getErrorCode(result) != ZSTD_error_dstSize_tooSmall) {
      fail(ErrorCode::corrupt, "the body is malformed ({})", ZSTD_getErrorName(result));
    }
    if (room == size) fail(ErrorCode::corrupt, "the body holds more than {} bytes", size);
  }
}

}  // namespace colwire::codecs
