#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include <new>
#include <utility>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "compress/frame_header.hpp"
#include "io/stream_codec.hpp"

namespace colwire {
namespace {

constexpr std::size_t plain_chunk_bytes = std::size_t{128} << 10;

class DecompressingSource : public Source {
 public:
  DecompressingSource(std::unique_ptr<Source> source, StreamCodec codec, const char* codec_name)
      : source_(std::move(source)), codec_(codec), codec_name_(codec_name) {}
  DecompressingSource(const DecompressingSource&) = delete;
  DecompressingSource& operator=(const DecompressingSource&) = delete;

  std::string_view read() final {
    return error_.guard([this] { return next_chunk(); });
  }

  std::string name() const final { return source_->name(); }

 protected:
  struct Step {
    std::size_t consumed;
    std::size_t produced;
    bool frame_ended;  ///< The next step starts another.
  };

  virtual Step step(std::string_view input, std::span<char> output) = 0;

  [[noreturn]] void fail_to_decompress(std::string_view cause) const {
    const bool at_start = input_.size() == bytes_read_;
    const Error error(ErrorCode::corrupt,
                      fmt::format("cannot decompress as {}: {}{}", codec_name_, cause, at_start ? other_content() : ""),
                      {.source = name()});
    throw at_start && peek_frame_header(input_) ? error.with({"to read them", "compressed"}) : error;
  }

 private:
  /// For a failure at the first byte: what the file is instead.
  std::string other_content() const {
    if (peek_frame_header(input_)) {
      return "; found ClickHouse's own compression frames, so take the extension off the file's name";
    }
    const std::optional<StreamCodec> found = stream_codec_at(input_);
    if (!found) return "; if the file is not compressed, take the extension off its name";
    return found == codec_ ? "" : "; found " + advice_for(*found);
  }

  std::string_view next_chunk() {
    for (;;) {
      if (input_.empty() && !holds_output_) {
        input_ = source_->read();
        if (input_.empty()) break;
        bytes_read_ += input_.size();
      }
      const Step done = step(input_.substr(0, plain_chunk_bytes), chunk_.as<char>());
      input_.remove_prefix(done.consumed);
      whole_ = done.frame_ended;
      holds_output_ = !whole_ && done.produced == chunk_.size();
      if (done.produced != 0) return chunk_.view().substr(0, done.produced);
    }
    if (whole_) return {};
    throw Error(ErrorCode::truncated, fmt::format("the {} data is cut off after {} bytes", codec_name_, bytes_read_),
                {.source = name()});
  }

  std::unique_ptr<Source> source_;
  StreamCodec codec_;
  const char* codec_name_;
  std::string_view input_;
  std::uint64_t bytes_read_ = 0;
  Buffer chunk_ = Buffer::uninitialized(plain_chunk_bytes);
  bool whole_ = false;
  bool holds_output_ = false;
  FinalError error_;
};

class GzipSource final : public DecompressingSource {
 public:
  explicit GzipSource(std::unique_ptr<Source> source)
      : DecompressingSource(std::move(source), StreamCodec::gzip, "gzip") {
    constexpr int gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

 private:
  Step step(std::string_view input, std::span<char> output) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_DATA_ERROR) fail_to_decompress(stream_.msg);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_STREAM_END) inflateReset(&stream_);
    return {input.size() - stream_.avail_in, output.size() - stream_.avail_out, status == Z_STREAM_END};
  }

  z_stream stream_{};
};

class ZstdSource final : public DecompressingSource {
 public:
  explicit ZstdSource(std::unique_ptr<Source> source)
      : DecompressingSource(std::move(source), StreamCodec::zstd, "zstd") {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdSource() override { ZSTD_freeDCtx(context_); }

 private:
  Step step(std::string_view input, std::span<char> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t wanted = ZSTD_decompressStream(context_, &out, &in);
    if (ZSTD_isError(wanted) != 0) fail_to_decompress(ZSTD_getErrorName(wanted));
    return {in.pos, out.pos, wanted == 0};
  }

  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class Lz4Source final : public DecompressingSource {
 public:
  explicit Lz4Source(std::unique_ptr<Source> source) : DecompressingSource(std::move(source), StreamCodec::lz4, "lz4") {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0) throw std::bad_alloc();
  }
  ~Lz4Source() override { LZ4F_freeDecompressionContext(context_); }

 private:
  Step step(std::string_view input, std::span<char> output) override {
    // For an empty result ClickHouse writes a frame's end mark, four zeros, and no frame.
    if (end_mark_left_ != 0 && input.starts_with('\0')) return {1, 0, --end_mark_left_ == 0};
    if (std::exchange(end_mark_left_, 0) % 4 != 0) fail_to_decompress("the data starts with a zero");
    std::size_t consumed = input.size();
    std::size_t produced = output.size();
    const std::size_t wanted = LZ4F_decompress(context_, output.data(), &produced, input.data(), &consumed, nullptr);
    if (LZ4F_isError(wanted) != 0) fail_to_decompress(LZ4F_getErrorName(wanted));
    return {consumed, produced, wanted == 0};
  }

  LZ4F_dctx* context_ = nullptr;
  unsigned end_mark_left_ = 4;
};

}  // namespace

std::unique_ptr<Source> decompressing(std::unique_ptr<Source> source, StreamCodec codec) {
  if (codec == StreamCodec::gzip) return std::make_unique<GzipSource>(std::move(source));
  if (codec == StreamCodec::zstd) return std::make_unique<ZstdSource>(std::move(source));
  return std::make_unique<Lz4Source>(std::move(source));
}

}  // namespace colwire
