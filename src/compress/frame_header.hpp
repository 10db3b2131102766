#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "compress/method.hpp"

// A frame is a checksum, a header and a body. The checksum covers the other two.

namespace colwire {

inline constexpr std::size_t frame_checksum_bytes = 16;
inline constexpr std::size_t frame_header_bytes = 9;
inline constexpr std::size_t frame_prefix_bytes = frame_checksum_bytes + frame_header_bytes;

/// How many plain bytes ClickHouse puts into each frame but the last of a block. So do we.
inline constexpr std::size_t full_frame_bytes = std::size_t{1} << 20;

struct FrameHeader {
  Method method;
  std::uint32_t stored_bytes;  ///< This header and the body.
  std::uint32_t plain_bytes;

  /// Checks nothing. @pre `frame_header_bytes` are readable.
  static FrameHeader read(const char* header);
  void write(char* header) const;

  /// Throws unless ClickHouse could have written this header, and both its sizes are within the limit.
  void check(std::uint64_t max_frame_bytes) const;

  /// The whole frame, with its checksum.
  std::uint64_t wire_bytes() const { return frame_checksum_bytes + stored_bytes; }
};

/// The header of the frame that `bytes` seem to start with: an assigned method, and sizes that ClickHouse accepts.
/// It needs `frame_prefix_bytes` and reads no more. Random bytes pass once in about 230 tries.
std::optional<FrameHeader> peek_frame_header(std::string_view bytes);

/// Whether `bytes` start with a whole frame whose checksum is right. More may follow it.
bool starts_with_intact_frame(std::string_view bytes);

}  // namespace colwire
