#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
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
    return error_.guard([this] { return next_chunk(chunk_.as<char>()); });
  }

  // A step that fails gives none of its bytes. With steps of one size, the room has no say in how many come before.
  std::string_view read_into(std::span<char> room) final {
    if (room.size() < plain_chunk_bytes) return read();
    return error_.guard([&] { return next_chunk(room.first(plain_chunk_bytes)); });
  }

  Readiness readiness() const final { return readiness_through(*source_); }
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

  std::string_view next_chunk(std::span<char> room) {
    for (;;) {
      if (input_.empty() && !holds_output_) {
        input_ = source_->read();
        if (input_.empty()) break;
        bytes_read_ += input_.size();
      }
      const Step done = step(input_.substr(0, plain_chunk_bytes), room);
      input_.remove_prefix(done.consumed);
      whole_ = done.frame_ended;
      holds_output_ = !whole_ && done.produced == room.size();
      if (done.produced != 0) return {room.data(), done.produced};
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
    start_member();
  }

 private:
  void start_member() {
    isal_inflate_init(&state_);
    isal_gzip_header_init(&header_);
    is_at_start_ = is_in_header_ = true;
  }

  Step step(std::string_view input, std::span<char> output) override {
    // ISA-L looks at the first byte only once it has ten.
    if (std::exchange(is_at_start_, false) && !input.starts_with('\x1f'))
      fail_to_decompress(cause_of(ISAL_INVALID_WRAPPER));
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));  // It only reads them.
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    state_.avail_out = output.size();
    // Left to `isal_inflate`, a header that spans chunks would be forgotten between them.
    const int status = is_in_header_ ? isal_read_gzip_header(&state_, &header_) : isal_inflate(&state_);
    if (status < 0) fail_to_decompress(cause_of(status));
    if (is_in_header_ && status == ISAL_DECOMP_OK) {
      is_in_header_ = false;
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    const Step done{input.size() - state_.avail_in, output.size() - state_.avail_out,
                    state_.block_state == ISAL_BLOCK_FINISH};
    if (done.frame_ended) start_member();
    return done;
  }

  static std::string_view cause_of(int status) {
    if (status == ISAL_INCORRECT_CHECKSUM) return "the checksum is wrong";
    return status == ISAL_INVALID_WRAPPER || status == ISAL_UNSUPPORTED_METHOD ? "found no gzip header"
                                                                               : "the data is malformed";
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool is_at_start_ = true;
  bool is_in_header_ = true;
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
