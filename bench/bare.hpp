#pragma once

#include <colwire/compression.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

// The compression libraries with nothing around them: no checksum, no decoding, and one reused output buffer.

namespace colwire::bench {

struct FrameBody {
  std::string_view compressed;
  std::size_t plain_bytes;
};

std::vector<FrameBody> frame_bodies(std::string_view frames);

void decompress_bare(Compression method, std::span<const FrameBody> bodies);

}  // namespace colwire::bench
