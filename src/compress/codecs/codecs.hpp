#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "base/buffer.hpp"
#include "base/cursor.hpp"
#include "compress/frame_header.hpp"

struct ZSTD_DCtx_s;

// The codecs that are more than a `ColumnDecoder`. They keep its contract.

namespace colwire::codecs {

/// Returns the plain bytes. If `place` is not null it has room for `size`, and they go there and not into `out`.
std::string_view decode_lz4(Cursor& body, std::size_t size, Buffer& out, char* place);

/// Returns the plain bytes of one layer. They lie in `out`, or in `body` if `out` stays empty.
using DecodeLayer = std::function<std::string_view(const FrameHeader& header, std::string_view body, Buffer& out)>;

/// Returns the plain bytes, which lie as a layer's do.
std::string_view decode_multiple(Cursor& body, Buffer& out, const DecodeLayer& decode_layer);

/// Keeps zstd's context from one frame to the next.
class ZstdDecoder {
 public:
  /// As `decode_lz4`.
  std::string_view decode(Cursor& body, std::size_t size, Buffer& out, char* place);

 private:
  struct Free {
    void operator()(ZSTD_DCtx_s* context) const;
  };
  std::unique_ptr<ZSTD_DCtx_s, Free> context_;
};

}  // namespace colwire::codecs
