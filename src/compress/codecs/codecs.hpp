#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "base/buffer.hpp"

struct ZSTD_DCtx_s;

// Each decoder turns a frame's `body` into exactly `size` bytes in `out`, which starts empty, or throws. Body and size
// are both untrusted: a decoder allocates only as much as the body could really expand to.

namespace colwire::codecs {

void decode_lz4(std::string_view body, std::size_t size, Buffer& out);

/// Keeps zstd's context from one frame to the next.
class ZstdDecoder {
 public:
  void decode(std::string_view body, std::size_t size, Buffer& out);

 private:
  struct Free {
    void operator()(ZSTD_DCtx_s* context) const;
  };
  std::unique_ptr<ZSTD_DCtx_s, Free> context_;
};

}  // namespace colwire::codecs
