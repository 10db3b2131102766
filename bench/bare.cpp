#include "bare.hpp"

#include <lz4.h>
#include <zstd.h>

#include <memory>
#include <stdexcept>

#include "compress/frame_header.hpp"

namespace colwire::bench {
namespace {

constexpr std::size_t largest_frame = std::size_t{1} << 20;

}  // namespace

std::vector<FrameBody> frame_bodies(std::string_view frames) {
  std::vector<FrameBody> bodies;
  while (!frames.empty()) {
    const FrameHeader header = peek_frame_header(frames).value();
    bodies.push_back({frames.substr(frame_prefix_bytes, header.stored_bytes - frame_header_bytes), header.plain_bytes});
    frames.remove_prefix(header.wire_bytes());
  }
  return bodies;
}

void decompress_bare(Compression method, std::span<const FrameBody> bodies) {
  std::vector<char> plain(largest_frame);
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  for (const auto& [body, plain_bytes] : bodies) {
    const std::size_t size =
        method == Compression::lz4
            ? LZ4_decompress_safe(body.data(), plain.data(), body.size(), plain.size())
            : ZSTD_decompressDCtx(context.get(), plain.data(), plain.size(), body.data(), body.size());
    if (size != plain_bytes) throw std::runtime_error("the bare library cannot decompress a frame");
  }
}

}  // namespace colwire::bench
