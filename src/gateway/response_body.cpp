#include "gateway/response_body.hpp"

#include <colwire/io.hpp>

#include "gateway/failure.hpp"
#include "io/stream_codec.hpp"

namespace colwire::gateway {
namespace {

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

}  // namespace

ResponseBody::ResponseBody(HttpConnection& http, const Delivery& delivery, std::uint64_t max_held_bytes,
                           std::function<void()> start)
    : http_(&http), delivery_(&delivery), max_held_bytes_(max_held_bytes), start_(std::move(start)) {}

void ResponseBody::write(std::string_view bytes) {
  const std::uint64_t wanted =
      std::max(delivery_->buffer_bytes, delivery_->framing == Framing::none ? plain_buffer_bytes : 0);
  if (!out_ && !delivery_->wait_for_end && held_.size() + bytes.size() > wanted) release();
  if (out_) return out_->write(bytes);
  held_.write(bytes);
}

void ResponseBody::push() {
  if (!out_ && !delivery_->wait_for_end && delivery_->buffer_bytes == 0) release();
  flush();
}

void ResponseBody::flush() {
  if (out_) out_->flush();
}

void ResponseBody::finish() {
  if (!out_) release();
  out_->finish();
}

void ResponseBody::check_held() const {
  if (out_ || held_.size() <= max_held_bytes_) return;
  refuse(cause::too_large, "the response exceeds --max-held-bytes = {}; ask without wait_end_of_query or a buffer size",
         max_held_bytes_);
}

void ResponseBody::discard() { held_ = Spool(); }

void ResponseBody::release() {
  if (delivery_->encoding) http_->add_header("Content-Encoding", delivery_->encoding_name);
  start_();
  out_ = std::make_unique<ChunkSink>(*http_);
  if (delivery_->encoding) out_ = compressing(std::move(out_), *delivery_->encoding);
  if (delivery_->frames) out_ = to_frames(std::move(out_), Compression::lz4);
  try {
    for (std::string_view bytes; !(bytes = held_.read()).empty();) out_->write(bytes);
  } catch (const Failure& failure) {
    throw ClientLost(failure.what());  // Part of a packet may be out, so nothing can follow.
  }
  discard();
}

}  // namespace colwire::gateway
