#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"
#include "compress/codecs/codecs.hpp"
#include "compress/frame_header.hpp"

namespace colwire {

/// Sends each frame's body to its codec, and keeps the buffers and contexts for the next frame.
class Decompressor {
 public:
  explicit Decompressor(std::uint64_t max_frame_bytes) : max_frame_bytes_(max_frame_bytes) {}

  /// Verifies one whole frame. Its plain bytes are valid while `frame` is and until the next call.
  std::string_view open(std::string_view frame);

  /// Gives the plain bytes' buffer back to the pool.
  void release_memory() { plain_ = Buffer(); }

 private:
  std::string_view decode_layer(const FrameHeader& header, std::string_view bytes, Buffer& out);
  std::string_view run_codec(Method method, Cursor& body, std::size_t size, Buffer& out);

  std::uint64_t max_frame_bytes_;
  unsigned layers_ = 0;                // In the current frame, so far.
  std::optional<Method> last_blamed_;  // Of the layers that an error has passed through.
  codecs::ZstdDecoder zstd_;
  Buffer plain_;
};

}  // namespace colwire
