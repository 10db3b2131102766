#include <lz4frame.h>
#include <zstd.h>

#include <new>
#include <utility>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "base/workers.hpp"
#include "io/deflater.hpp"
#include "io/stream_codec.hpp"

namespace colwire {
namespace {

constexpr std::size_t piece_bytes = std::size_t{64} << 10;
constexpr int usual_level = 3;  // ClickHouse's own, for zstd.

class CompressingSink : public Sink {
 public:
  CompressingSink(std::unique_ptr<Sink> sink, std::size_t output_bytes)
      : sink_(std::move(sink)), output_(Buffer::uninitialized(output_bytes)) {}
  CompressingSink(const CompressingSink&) = delete;
  CompressingSink& operator=(const CompressingSink&) = delete;

  void write(std::string_view bytes) final {
    if (finished_) fail(ErrorCode::invalid_argument, "a compressed stream takes nothing after finish");
    error_.guard([&] {
      for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
        compress(bytes.substr(at, piece_bytes), Then::go_on);
      }
    });
  }

  void flush() final {
    error_.guard([this] {
      if (finished_) return;
      compress({}, Then::flush);
      sink_->flush();
    });
  }

  void finish() final {
    error_.guard([this] {
      if (std::exchange(finished_, true)) return;
      compress({}, Then::end);
      sink_->finish();
    });
  }

 protected:
  enum class Then { go_on, flush, end };

  /// Takes up to `piece_bytes`, and calls `emit` for whatever it writes to `output()`.
  virtual void compress(std::string_view piece, Then then) = 0;

  Sink& target() { return *sink_; }
  std::span<char> output() { return output_.as<char>(); }

  void emit(std::size_t size) {
    if (size != 0) sink_->write(output_.view().substr(0, size));
  }

 private:
  std::unique_ptr<Sink> sink_;
  Buffer output_;
  bool finished_ = false;
  FinalError error_;
};

class GzipSink final : public CompressingSink {
 public:
  GzipSink(std::unique_ptr<Sink> sink, unsigned threads)
      : CompressingSink(std::move(sink), 0), deflater_(target(), threads) {}

 private:
  void compress(std::string_view piece, Then then) override {
    then == Then::go_on ? deflater_.write(piece) : deflater_.flush(then == Then::end);
  }

  Deflater deflater_;
};

class ZstdSink final : public CompressingSink {
 public:
  ZstdSink(std::unique_ptr<Sink> sink, unsigned threads) : CompressingSink(std::move(sink), ZSTD_CStreamOutSize()) {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_, ZSTD_c_compressionLevel, usual_level);
    ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
    if (threads == 1) return;
    ZSTD_CCtx_setParameter(context_, ZSTD_c_nbWorkers, static_cast<int>(threads));
    ZSTD_CCtx_setParameter(context_, ZSTD_c_jobSize, 2 << 20);  // A quarter of the usual, and so of the memory.
  }
  ~ZstdSink() override { ZSTD_freeCCtx(context_); }

 private:
  void compress(std::string_view piece, Then then) override {
    const auto directive = then == Then::go_on ? ZSTD_e_continue : then == Then::flush ? ZSTD_e_flush : ZSTD_e_end;
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    std::size_t held = 0;
    do {
      ZSTD_outBuffer out{output().data(), output().size(), 0};
      held = ZSTD_compressStream2(context_, &out, &in, directive);
      if (ZSTD_isError(held) != 0) fail(ErrorCode::io, "cannot compress as zstd: {}", ZSTD_getErrorName(held));
      emit(out.pos);
    } while (then == Then::go_on ? in.pos < in.size : held != 0);
  }

  ZSTD_CCtx* context_ = ZSTD_createCCtx();
};

class Lz4Sink final : public CompressingSink {
 public:
  explicit Lz4Sink(std::unique_ptr<Sink> sink)
      : CompressingSink(std::move(sink), LZ4F_compressBound(piece_bytes, nullptr)) {
    if (LZ4F_isError(LZ4F_createCompressionContext(&context_, LZ4F_VERSION)) != 0) throw std::bad_alloc();
  }
  ~Lz4Sink() override { LZ4F_freeCompressionContext(context_); }

 private:
  void compress(std::string_view piece, Then then) override {
    char* const out = output().data();
    const std::size_t room = output().size();
    if (!std::exchange(begun_, true)) {
      LZ4F_preferences_t preferences{};
      preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
      emit_result(LZ4F_compressBegin(context_, out, room, &preferences));
    }
    switch (then) {
      case Then::go_on:
        return emit_result(LZ4F_compressUpdate(context_, out, room, piece.data(), piece.size(), nullptr));
      case Then::flush: return emit_result(LZ4F_flush(context_, out, room, nullptr));
      case Then::end: return emit_result(LZ4F_compressEnd(context_, out, room, nullptr));
    }
  }

  void emit_result(std::size_t result) {
    if (LZ4F_isError(result) != 0) fail(ErrorCode::io, "cannot compress as lz4: {}", LZ4F_getErrorName(result));
    emit(result);
  }

  LZ4F_cctx* context_ = nullptr;
  bool begun_ = false;
};

}  // namespace

std::unique_ptr<Sink> compressing(std::unique_ptr<Sink> sink, StreamCodec codec, unsigned threads) {
  if (codec == StreamCodec::gzip) return std::make_unique<GzipSink>(std::move(sink), thread_count(threads));
  if (codec == StreamCodec::zstd) return std::make_unique<ZstdSink>(std::move(sink), thread_count(threads));
  return std::make_unique<Lz4Sink>(std::move(sink));
}

}  // namespace colwire
