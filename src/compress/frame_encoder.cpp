#include <colwire/compression.hpp>

#include <lz4.h>
#include <lz4hc.h>
#include <zstd.h>

#include <array>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "compress/city_hash.hpp"
#include "compress/frame_header.hpp"

namespace colwire {
namespace {

constexpr std::size_t frame_plain_bytes = std::size_t{1} << 20;

/// A write of this size compresses well enough alone, so it gets frames of its own and is never copied.
constexpr std::size_t in_place_bytes = frame_plain_bytes / 4;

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

class FrameEncoder::Impl {
 public:
  Impl(Sink& target, Compression method, int level) : target_(&target), method_(method), level_(level) {
    if (method == Compression::lz4) {
      check_level("LZ4", level, LZ4HC_CLEVEL_MAX);
      lz4_state_ = Buffer::uninitialized(level == 0 ? LZ4_sizeofState() : LZ4_sizeofStateHC());
    } else if (method == Compression::zstd) {
      check_level("ZSTD", level, ZSTD_maxCLevel());
      zstd_context_.reset(ZSTD_createCCtx());
      if (!zstd_context_) fail(ErrorCode::limit_exceeded, "out of memory: cannot create a zstd context");
    }
  }

  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      const bool in_place = bytes.size() >= in_place_bytes;
      if (in_place) flush();
      const std::string_view piece = bytes.substr(0, frame_plain_bytes - pending_.size());
      bytes.remove_prefix(piece.size());
      if (in_place) {
        write_frame(piece);
      } else {
        pending_.append(piece);
        if (pending_.size() == frame_plain_bytes) flush();
      }
    }
  }

  void flush() {
    if (!pending_.empty()) write_frame(pending_.view());
    pending_.clear();
  }

  FinalError& final_error() { return final_error_; }

 private:
  void write_frame(std::string_view plain) {
    switch (method_) {
      case Compression::none: return write_stored(plain);
      case Compression::lz4: return write_compressed(Method::lz4, compress_lz4(plain), plain.size());
      case Compression::zstd: return write_compressed(Method::zstd, compress_zstd(plain), plain.size());
    }
  }

  void write_stored(std::string_view plain) {
    std::array<char, frame_prefix_bytes> prefix{};
    write_prefix(prefix.data(), Method::none, plain, plain.size());
    target_->write({prefix.data(), prefix.size()});
    target_->write(plain);
  }

  void write_compressed(Method method, std::string_view body, std::size_t plain_bytes) {
    write_prefix(frame_.data(), method, body, plain_bytes);
    target_->write({frame_.data(), frame_prefix_bytes + body.size()});
  }

  char* body_room(std::size_t bytes) { return frame_.room(frame_prefix_bytes + bytes) + frame_prefix_bytes; }

  std::string_view compress_lz4(std::string_view plain) {
    const int size = static_cast<int>(plain.size());
    const int bound = LZ4_compressBound(size);  // With this much room, LZ4 cannot fail.
    char* const body = body_room(bound);
    const int written = level_ == 0
                            ? LZ4_compress_fast_extState(lz4_state_.data(), plain.data(), body, size, bound, 1)
                            : LZ4_compress_HC_extStateHC(lz4_state_.data(), plain.data(), body, size, bound, level_);
    return {body, static_cast<std::size_t>(written)};
  }

  std::string_view compress_zstd(std::string_view plain) {
    const std::size_t bound = ZSTD_compressBound(plain.size());
    char* const body = body_room(bound);
    const std::size_t written = ZSTD_compressCCtx(zstd_context_.get(), body, bound, plain.data(), plain.size(),
                                                  level_ == 0 ? usual_zstd_level : level_);
    if (ZSTD_isError(written) != 0) fail(ErrorCode::limit_exceeded, "zstd failed: {}", ZSTD_getErrorName(written));
    return {body, written};
  }

  Sink* target_;
  Compression method_;
  int level_;
  Buffer pending_;
  Buffer frame_;  // Only its capacity is used.
  Buffer lz4_state_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd_context_{nullptr, ZSTD_freeCCtx};
  FinalError final_error_;
};

FrameEncoder::FrameEncoder(Sink& target, Compression method, int level)
    : impl_(std::make_unique<Impl>(target, method, level)) {}
FrameEncoder::~FrameEncoder() = default;

void FrameEncoder::write(std::string_view bytes) {
  impl_->final_error().guard([&] { impl_->write(bytes); });
}

void FrameEncoder::flush() {
  impl_->final_error().guard([&] { impl_->flush(); });
}

}  // namespace colwire
