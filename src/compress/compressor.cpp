#include "compress/compressor.hpp"

#include <lz4.h>
#include <lz4hc.h>
#include <zstd.h>

#include "base/fail.hpp"
#include "compress/city_hash.hpp"
#include "compress/frame_header.hpp"

namespace colwire {
namespace {

/// What `CODEC(ZSTD)` means.
constexpr int usual_zstd_level = 1;

void check_level(std::string_view method, int level, int highest) {
  if (level < 0 || level > highest) {
    fail(ErrorCode::invalid_argument, "expected a level from 0 to {} for {}, found {}", highest, method, level);
  }
}

/// Writes the checksum and header that go before `body`.
void write_prefix(char* prefix, Method method, std::string_view body, std::size_t plain_bytes) {
  char* const header = prefix + frame_checksum_bytes;
  FrameHeader{method, static_cast<std::uint32_t>(frame_header_bytes + body.size()),
              static_cast<std::uint32_t>(plain_bytes)}
      .write(header);
  store(prefix, city_hash128({header, frame_header_bytes}, body));
}

}  // namespace

void Compressor::FreeZstd::operator()(ZSTD_CCtx* context) const { ZSTD_freeCCtx(context); }

Compressor::Compressor(Compression method, int level) : method_(method), level_(level) {
  if (method == Compression::lz4) check_level("LZ4", level, LZ4HC_CLEVEL_MAX);
  if (method == Compression::zstd) check_level("ZSTD", level, ZSTD_maxCLevel());
}

Compressor::Pieces Compressor::compress(std::string_view plain) {
  if (method_ == Compression::none) {
    write_prefix(frame_.room(frame_prefix_bytes), Method::none, plain, plain.size());
    return {{frame_.data(), frame_prefix_bytes}, plain};
  }
  const bool is_lz4 = method_ == Compression::lz4;
  const std::string_view body = is_lz4 ? compress_lz4(plain) : compress_zstd(plain);
  write_prefix(frame_.data(), is_lz4 ? Method::lz4 : Method::zstd, body, plain.size());
  return {{frame_.data(), frame_prefix_bytes + body.size()}};
}

char* Compressor::body_room(std::size_t bytes) { return frame_.room(frame_prefix_bytes + bytes) + frame_prefix_bytes; }

std::string_view Compressor::compress_lz4(std::string_view plain) {
  const int size = static_cast<int>(plain.size());
  const int bound = LZ4_compressBound(size);  // With this much room, LZ4 cannot fail.
  char* const body = body_room(bound);
  char* const state = lz4_state_.room(level_ == 0 ? LZ4_sizeofState() : LZ4_sizeofStateHC());
  const int written = level_ == 0 ? LZ4_compress_fast_extState(state, plain.data(), body, size, bound, 1)
                                  : LZ4_compress_HC_extStateHC(state, plain.data(), body, size, bound, level_);
  return {body, static_cast<std::size_t>(written)};
}

std::string_view Compressor::compress_zstd(std::string_view plain) {
  if (!zstd_context_) zstd_context_.reset(ZSTD_createCCtx());
  if (!zstd_context_) fail(ErrorCode::limit_exceeded, "out of memory: cannot create a zstd context");
  const std::size_t bound = ZSTD_compressBound(plain.size());
  char* const body = body_room(bound);
  const std::size_t written = ZSTD_compressCCtx(zstd_context_.get(), body, bound, plain.data(), plain.size(),
                                                level_ == 0 ? usual_zstd_level : level_);
  if (ZSTD_isError(written) != 0) fail(ErrorCode::limit_exceeded, "zstd failed: {}", ZSTD_getErrorName(written));
  return {body, written};
}

}  // namespace colwire
