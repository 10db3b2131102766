#include "client/http_response.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "compress/frame_header.hpp"
#include "framing/bodies.hpp"

namespace colwire::client {
namespace {

constexpr std::size_t tail_bytes = std::size_t{64} << 10;

// An error that comes before the server has set up compression is plain text, which has none of these bytes there.
bool starts_with_frame(std::string_view body) {
  if (body.size() <= frame_checksum_bytes) return false;
  const auto method = static_cast<Method>(body[frame_checksum_bytes]);
  return method == Method::none || method == Method::lz4 || method == Method::zstd;
}

Error unexpected_output(std::string_view output) {
  return {ErrorCode::corrupt, "expected an empty answer to the INSERT, found " + excerpt(output)};
}

/// Its login and its arguments may be secret.
std::string place_of(std::string_view url) {
  std::string place(url.substr(0, url.find_first_of("?#")));
  const std::size_t start = place.find("//");
  const std::size_t at = place.rfind('@');
  return start < at && at != std::string::npos ? place.erase(start + 2, at - start - 1) : place;
}

}  // namespace

HttpResponse::HttpResponse(HttpChannel& channel, Job& job, Watch& watch, const Deadline& patience, bool compressed,
                           const Limits& limits)
    : channel_(&channel), job_(&job), watch_(&watch), patience_(patience), limits_(limits), compressed_(compressed) {}

Task<std::optional<Block>> HttpResponse::next_block(HttpBlocks& blocks) {
  std::optional<Error> nonsense;
  while (true) {
    try {
      if (std::optional<Block> block = blocks.next(); block || fed_end_) co_return block;
    } catch (const Error& error) {
      nonsense = error;
    }
    if (nonsense) co_await blame(*nonsense);
    const std::string_view bytes = co_await read();
    fed_end_ = bytes.empty();
    blocks.feed(bytes);
  }
}

Task<> HttpResponse::expect_nothing_yet() {
  const std::string_view output = read_arrived();
  if (!output.empty()) co_await blame(unexpected_output(output));
  if (failed_) co_await read();  // libcurl sends no more after an error status.
}

Task<> HttpResponse::expect_nothing() {
  const std::string_view output = co_await read();
  if (!output.empty()) co_await blame(unexpected_output(output));
}

Task<> HttpResponse::blame(Error nonsense) {
  if (!packets_ && !tagged_ && nonsense.code() != ErrorCode::unsupported) {
    for (std::size_t drained = 0; drained < tail_bytes && !ended_;) {
      const std::string_view output = co_await read();
      drained += output.size();
    }
    if (ended_) throw_bare_exception();
  }
  throw nonsense;
}

Task<std::string_view> HttpResponse::read() {
  patience_.restart();
  watch_->check();
  while (true) {
    if (const std::string_view output = read_arrived(); !output.empty() || ended_) co_return output;
    co_await channel_->wait(patience_, *watch_);
  }
}

std::string_view HttpResponse::read_arrived() {
  if (!started_) started_ = read_headers();
  if (!started_ || ended_) return {};
  return packets_ ? read_packets() : read_unframed();
}

std::string_view HttpResponse::read_body() { return unread_.empty() ? channel_->take() : std::exchange(unread_, {}); }

std::string_view HttpResponse::read_plain() {
  if (!frames_) return read_body();
  while (true) {
    if (const std::optional<Frame> frame = frames_->next()) {
      if (!frame->data.empty()) return frame->data;
      continue;
    }
    const std::string_view body = read_body();
    if (body.empty()) return body;
    frames_->feed(body);
  }
}

bool HttpResponse::read_headers() {
  while (first_bytes_.size() <= (compressed_ ? frame_checksum_bytes : 0) && !channel_->ended()) {
    const std::string_view bytes = channel_->take();
    if (bytes.empty() && !channel_->ended()) return false;
    first_bytes_ += bytes;
  }
  unread_ = first_bytes_;
  if (channel_->status() == 0) channel_->check_complete();

  failed_ = channel_->status() != 200 || channel_->header("x-clickhouse-exception-code");
  const bool text = (failed_ || first_bytes_.starts_with("Code: ")) && !starts_with_frame(first_bytes_);
  if (compressed_ && !text) frames_.emplace(limits_);

  const std::string_view type = channel_->header("content-type").value_or("");
  if (framing_of_content_type(type) != Framing::none) packets_ = PacketDecoder::for_content_type(type, limits_);
  const std::string_view tag = channel_->header("x-clickhouse-exception-tag").value_or("");
  trailer_.emplace(tag);
  tagged_ = !tag.empty();

  if (const auto zone = channel_->header("x-clickhouse-timezone")) job_->info->timezone = *zone;
  // Without framing this is all the progress there is. It is final if the result was small, or there is none.
  if (const auto summary = channel_->header("x-clickhouse-summary"); summary && !packets_ && !failed_) {
    framing::JsonReader json(*summary, limits_.max_depth);
    job_->report(framing::read_progress(json));
  }
  return true;
}

void HttpResponse::check_transfer() {
  channel_->check_complete();
  if (frames_) frames_->finish();
}

std::string_view HttpResponse::read_packets() {
  const QueryOptions& options = job_->options;
  while (true) {
    while (const std::optional<Packet> packet = packets_->next()) {
      if (const auto* payload = std::get_if<Payload>(&*packet)) {
        if (!payload->bytes.empty()) return payload->bytes;
      } else if (const auto* progress = std::get_if<Progress>(&*packet)) {
        job_->report(*progress);
      } else if (const auto* entry = std::get_if<LogEntry>(&*packet)) {
        if (options.on_log) options.on_log(*entry);
      } else if (const auto* events = std::get_if<ProfileEvents>(&*packet)) {
        if (options.on_profile_events) options.on_profile_events(*events);
      } else {
        throw std::get<ServerException>(*packet).to_error();
      }
    }
    const std::string_view plain = read_plain();
    if (plain.empty()) break;
    packets_->feed(plain);
  }
  if (!channel_->ended()) return {};
  check_transfer();
  ending_ = packets_->finish();
  if (failed_) fail_by_status();
  ended_ = true;
  return {};
}

std::string_view HttpResponse::read_unframed() {
  for (std::string_view plain; !(plain = read_plain()).empty();) {
    const std::string_view data = trailer_->pass(plain);
    if (failed_ || !tagged_) keep_tail(data);
    if (!failed_ && !data.empty()) return data;
  }
  if (!channel_->ended()) return {};
  // After its message the server breaks the connection on purpose, so the message counts first.
  if (const std::optional<ServerException> exception = trailer_->exception()) throw exception->to_error();
  if (failed_) {
    keep_tail(trailer_->held());
    fail_by_status();
  }
  try {
    check_transfer();
  } catch (const Error&) {
    throw_bare_exception();
    throw;
  }
  ended_ = true;
  return trailer_->held();
}

void HttpResponse::keep_tail(std::string_view bytes) {
  tail_is_whole_ &= tail_.size() + bytes.size() <= tail_bytes;
  tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), tail_bytes));
  if (tail_.size() > 2 * tail_bytes) tail_.erase(0, tail_.size() - tail_bytes);
}

void HttpResponse::throw_bare_exception() const {
  if (tail_is_whole_ && tail_.starts_with("Code: ")) throw ServerException::from_message(tail_).to_error();
  if (const std::optional<Trailer> bare = find_bare_exception(tail_)) throw bare->exception.to_error();
}

void HttpResponse::fail_by_status() const {
  throw_bare_exception();
  const int status = channel_->status();
  const std::string found = fmt::format("HTTP status {}: {}", status, excerpt(channel_->without_secrets(tail_)));
  const int code = parse_number<int>(channel_->header("x-clickhouse-exception-code").value_or("")).value_or(0);
  if (code != 0) throw ServerException{code, fmt::format("Code: {}. {}", code, found)}.to_error();
  if (tail_.starts_with("Port ")) net::fail_by_setup("this is ClickHouse's TCP port; try clickhouse://");
  const std::optional<std::string_view> location = status / 100 == 3 ? channel_->header("location") : std::nullopt;
  const std::string reason = location ? fmt::format("HTTP status {} redirects to {}, and the client does not follow",
                                                    status, excerpt(channel_->without_secrets(place_of(*location))))
                                      : "expected an answer from ClickHouse, found " + found;
  // A proxy's own failure says nothing of what the server did.
  if (status >= 500 || status == 408) fail(ErrorCode::io, "{}", reason);
  throw Error(ErrorCode::io, reason).with(Delivery::refused, status == 429);
}

}  // namespace colwire::client
