#include "gateway/response_body.hpp"

#include <system_error>

#include "gateway/failure.hpp"
#include "io/frame_streams.hpp"
#include "io/stream_codec.hpp"

namespace colwire::gateway {
namespace {

// More than this is held in a temporary file.
constexpr std::size_t held_in_memory = std::size_t{256} << 10;

// ClickHouse always holds this much of a plain response, so that most failures get a status of their own.
constexpr std::uint64_t plain_buffer_bytes = 1U << 20;

// Small writes share an HTTP chunk.
class ChunkSink final : public Sink {
 public:
  explicit ChunkSink(HttpConnection& http) : http_(&http) {}

  void write(std::string_view bytes) override {
    if (gathered_.size() + bytes.size() > chunk_bytes) flush();
    if (bytes.size() > chunk_bytes) return http_->write(bytes);
    gathered_ += bytes;
  }

  void flush() override {
    http_->write(gathered_);
    gathered_.clear();
  }

 private:
  static constexpr std::size_t chunk_bytes = std::size_t{32} << 10;

  HttpConnection* http_;
  std::string gathered_;
};

[[noreturn]] void fail_to_hold() {
  refuse(cause::internal, "cannot hold the response in a temporary file: {}", std::generic_category().message(errno));
}

}  // namespace

ResponseBody::ResponseBody(HttpConnection& http, const Delivery& delivery, std::uint64_t max_held_bytes,
                           std::function<void()> start)
    : http_(&http), delivery_(&delivery), max_held_bytes_(max_held_bytes), start_(std::move(start)) {}

void ResponseBody::write(std::string_view bytes) {
  const std::uint64_t wanted =
      std::max(delivery_->buffer_bytes, delivery_->framing == Framing::none ? plain_buffer_bytes : 0);
  if (!out_ && !delivery_->wait_for_end && held_bytes_ + bytes.size() > wanted) release();
  if (out_) return out_->write(bytes);
  if (held_.size() > held_in_memory) spill();
  held_ += bytes;
  held_bytes_ += bytes.size();
}

void ResponseBody::flush() {
  if (out_) out_->flush();
}

void ResponseBody::finish() {
  if (!out_) release();
  out_->finish();
}

void ResponseBody::check_held() const {
  if (out_ || held_bytes_ <= max_held_bytes_) return;
  refuse(cause::too_large, "the response exceeds --max-held-bytes = {}; ask without wait_end_of_query or a buffer size",
         max_held_bytes_);
}

void ResponseBody::discard() {
  spilled_.reset();
  held_ = std::string();
  held_bytes_ = 0;
}

void ResponseBody::spill() {
  if (!spilled_) spilled_.reset(std::tmpfile());
  if (!spilled_ || std::fwrite(held_.data(), held_.size(), 1, spilled_.get()) != 1 ||
      std::fflush(spilled_.get()) != 0) {
    fail_to_hold();
  }
  held_.clear();
}

void ResponseBody::release() {
  if (delivery_->encoding) http_->add_header("Content-Encoding", delivery_->encoding_name);
  start_();
  out_ = std::make_unique<ChunkSink>(*http_);
  if (delivery_->encoding) out_ = compressing(std::move(out_), *delivery_->encoding);
  if (delivery_->frames) out_ = to_frames(std::move(out_), Compression::lz4);
  if (spilled_) {
    std::rewind(spilled_.get());
    std::string piece(held_in_memory, '\0');
    while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), spilled_.get())) {
      out_->write({piece.data(), count});
    }
    if (std::ferror(spilled_.get()) != 0) throw ClientLost("cannot read the held response back");
  }
  out_->write(held_);
  discard();
}

}  // namespace colwire::gateway
