#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"
#include "compress/codecs/codecs.hpp"
#include "compress/frame_header.hpp"

namespace colwire {

/// Sends each frame's body to its codec, and keeps the buffers and contexts for the next frame.
class Decompressor {
 public:
  /// The plain bytes, valid while `body` is and until the next call. @pre `header` passed its `check`.
  std::string_view decompress(const FrameHeader& header, std::string_view body);

 private:
  std::string_view run_codec(const FrameHeader& header, std::string_view body, Buffer& out);

  codecs::ZstdDecoder zstd_;
  Buffer plain_;
};

}  // namespace colwire
