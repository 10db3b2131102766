#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"
#include "base/slabs.hpp"
#include "compress/codecs/codecs.hpp"
#include "compress/frame_header.hpp"

namespace colwire {

struct OpenedFrame {
  std::string_view plain{};
  Owner owner{};  ///< Null unless the bytes are in a slab.
};

/// A place for the plain bytes of a stream's next frame. None unless it is of a method and size that blocks come in.
Slabs::Room room_for(const FrameHeader& header, Slabs& slabs);

/// Sends each frame's body to its codec, and keeps the buffers and contexts for the next frame.
class Decompressor {
 public:
  explicit Decompressor(std::uint64_t max_frame_bytes) : max_frame_bytes_(max_frame_bytes) {}

  /// Verifies one whole frame. Unless they go into `room`, its plain bytes are valid while `frame` is and until the
  /// next call. The header is not read again, since a mapped file can change. @pre `room` is from `room_for`, or none.
  OpenedFrame open(const FrameHeader& header, std::string_view frame, Slabs::Room room);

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
  char* room_ = nullptr;  // Of the current frame, if it has one.
};

}  // namespace colwire
