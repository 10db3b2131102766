#pragma once

#include <optional>
#include <string_view>

namespace colwire {

/// The standard compressed streams, which io/stream_codec.hpp reads and writes.
enum class StreamCodec { gzip, zstd, lz4 };

/// The codec whose magic number `bytes` start with.
constexpr std::optional<StreamCodec> stream_codec_at(std::string_view bytes) {
  if (bytes.starts_with("\x1f\x8b\x08")) return StreamCodec::gzip;
  if (bytes.starts_with("\x28\xb5\x2f\xfd")) return StreamCodec::zstd;
  if (bytes.starts_with("\x04\x22\x4d\x18")) return StreamCodec::lz4;
  return std::nullopt;
}

}  // namespace colwire
