#pragma once

#include <colwire/compression.hpp>

#include <memory>
#include <string_view>

#include "base/buffer.hpp"

struct ZSTD_CCtx_s;

namespace colwire {

/// Makes one frame at a time, and keeps the buffers and contexts for the next.
class Compressor {
 public:
  /// Throws for a level that the method lacks.
  Compressor(Compression method, int level);

  /// A frame, as two pieces, so that a stored body need not be copied.
  struct Pieces {
    std::string_view head;
    std::string_view tail{};

    void write_to(Sink& sink) const {
      sink.write(head);
      if (!tail.empty()) sink.write(tail);
    }
  };

  /// Valid while `plain` is and until the next call.
  Pieces compress(std::string_view plain);

 private:
  struct FreeZstd {
    void operator()(ZSTD_CCtx_s* context) const;
  };

  char* body_room(std::size_t bytes);
  std::string_view compress_lz4(std::string_view plain);
  std::string_view compress_zstd(std::string_view plain);

  Compression method_;
  int level_;
  Buffer frame_;  // Of these two, only the capacity is used.
  Buffer lz4_state_;
  std::unique_ptr<ZSTD_CCtx_s, FreeZstd> zstd_context_;
};

}  // namespace colwire
