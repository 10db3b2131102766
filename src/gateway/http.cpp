// Beast is slow to compile, so no other file includes it. It parses; the socket is ours.

#include "gateway/http.hpp"

#include <fmt/chrono.h>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "base/ascii.hpp"
#include "base/buffer.hpp"
#include "base/split.hpp"
#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

namespace beast = boost::beast;

constexpr std::size_t receive_bytes = std::size_t{64} << 10;
constexpr std::chrono::seconds linger_time{2};

std::string_view to_view(beast::string_view text) { return {text.data(), text.size()}; }

class RequestParser final : public beast::http::basic_parser<true> {
 public:
  RequestHead head;
  int version = 11;
  std::string_view body;  // What the last `put` found, in the bytes that it was given.

 private:
  using Text = beast::string_view;
  using Status = beast::error_code;

  void on_request_impl(beast::http::verb, Text method, Text target, int number, Status&) override {
    std::string_view rest = to_view(target);
    head.method = to_view(method);
    head.path = take_until(rest, '?');
    head.query = rest;
    version = number;
  }
  void on_field_impl(beast::http::field, Text name, Text value, Status&) override {
    head.headers.emplace_back(to_view(name), to_view(value));
  }
  std::size_t on_body_impl(Text bytes, Status&) override { return (body = to_view(bytes)).size(); }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Status& status) override {
    return on_body_impl(bytes, status);
  }

  void on_response_impl(int, Text, int, Status&) override {}
  void on_header_impl(Status&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Status&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Status&) override {}
  void on_finish_impl(Status&) override {}
};

}  // namespace

std::optional<std::string_view> RequestHead::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (equal_ignoring_case(key, name)) return value;
  }
  return std::nullopt;
}

class HttpConnection::Impl {
 public:
  Impl(Duplex& duplex, const Options& options, Shutdown stages)
      : client(&duplex), shutdown(std::move(stages)), options_(&options) {}

  bool read_head() {
    if (parser && !(outcome.complete && keep_alive_)) return false;
    parser.emplace();
    parser->header_limit(static_cast<std::uint32_t>(std::min<std::uint64_t>(options_->max_header_bytes, UINT32_MAX)));
    parser->body_limit(UINT64_MAX);
    outcome = {};
    keep_alive_ = false;

    if (unread().empty() && receive({idle_deadline(), shutdown.draining}).value_or(0) == 0) return false;
    outcome = {};
    const Patience patience{idle_deadline(), shutdown.cancelling};
    while (!parser->is_header_done()) parse(patience);
    // With a length that the two of us read differently, the rest of one request could pass for another.
    if (parser->head.header("Transfer-Encoding") && !parser->chunked()) {
      refuse(cause::unsupported, "the only Transfer-Encoding is chunked");
    }
    owes_continue_ = equal_ignoring_case(parser->head.header("Expect").value_or(""), "100-continue");
    return true;
  }

  std::string_view read_body() {
    if (std::exchange(owes_continue_, false) && outcome.status == 0) send("HTTP/1.1 100 Continue\r\n\r\n");
    parser->body = {};
    while (parser->body.empty() && !parser->is_done()) parse({idle_deadline(), shutdown.cancelling});
    outcome.received_bytes += parser->body.size();
    return parser->body;
  }

  void add_header(std::string_view name, std::string_view value) {
    std::string line = fmt::format("{}: {}", name, value);
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    pending_ += line + "\r\n";
  }

  void remove_header(std::string_view name) {
    const std::string lines = std::exchange(pending_, {});
    for (std::string_view rest = lines; !rest.empty();) {
      const std::string_view line = take_until(rest, '\n');
      if (!equal_ignoring_case(line.substr(0, line.find(':')), name)) pending_.append(line).push_back('\n');
    }
  }

  void put_status(int status) {
    if (outcome.status != 0) return;
    outcome.status = status;
    const auto reason = obsolete_reason(static_cast<beast::http::status>(status));
    pending_.insert(0, fmt::format("HTTP/1.1 {} {}\r\n", status, to_view(reason)));
  }

  void start(int status, std::optional<std::size_t> length) {
    put_status(status);
    const bool can_chunk = parser->version >= 11;
    chunked_ = !length && can_chunk;
    keep_alive_ = can_chunk && !last_request && parser->keep_alive() && !shutdown.draining.stop_requested() &&
                  (parser->is_done() || status == 200);
    add_header("Date", fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(std::time(nullptr))));
    add_header("Connection", keep_alive_ ? "Keep-Alive" : "Close");
    if (keep_alive_) add_header("Keep-Alive", fmt::format("timeout={}", options_->idle_seconds));
    if (length) add_header("Content-Length", std::to_string(*length));
    if (chunked_) add_header("Transfer-Encoding", "chunked");
    pending_ += "\r\n";
    chunked_ = chunked_ && has_body();
  }

  void write(std::string_view bytes) {
    if (bytes.empty() || !has_body()) return;
    if (chunked_) pending_ += fmt::format("{:x}\r\n", bytes.size());
    if (bytes.size() < receive_bytes) {
      pending_ += bytes;
    } else {
      send_pending();
      send(bytes);
    }
    if (chunked_) pending_ += "\r\n";
    send_pending();
    outcome.sent_bytes += bytes.size();
  }

  void finish() {
    if (chunked_) pending_ += "0\r\n\r\n";
    send_pending();
    outcome.complete = true;
    keep_alive_ = keep_alive_ && parser->is_done();
  }

  void send_pending() {
    send(pending_);
    pending_.clear();
  }

  void close() {
    // An idle client has nothing in flight, and may not look at its connection for a long time.
    if (outcome.status != 0 && !lost_) client->linger({Clock::now() + linger_time, shutdown.cancelling});
  }

  Duplex* client;
  Shutdown shutdown;
  std::optional<RequestParser> parser;
  Outcome outcome;
  bool last_request = false;

 private:
  Clock::time_point idle_deadline() const { return Clock::now() + std::chrono::seconds(options_->idle_seconds); }
  bool has_body() const { return parser->head.method != "HEAD"; }
  std::string_view unread() const { return std::string_view(received_).substr(parsed_); }

  std::optional<std::size_t> receive(const Patience& patience) {
    received_.erase(0, std::exchange(parsed_, 0));
    const std::optional<std::size_t> count = client->read({scratch_.data(), scratch_.size()}, patience);
    received_.append(scratch_.data(), count.value_or(0));
    return count;
  }

  // One step: a head, a piece of the body, or a read.
  void parse(const Patience& patience) {
    beast::error_code status = beast::http::error::need_more;
    if (!unread().empty()) parsed_ += parser->put(boost::asio::buffer(unread().data(), unread().size()), status);
    if (!status) return;
    if (status == beast::http::error::header_limit || unread().size() > options_->max_header_bytes + receive_bytes) {
      refuse(cause::head_too_large, "the URL and headers exceed --max-header-bytes = {}; send a long query as the body",
             options_->max_header_bytes);
    }
    if (status != beast::http::error::need_more) refuse(cause::bad_request, "not valid HTTP: {}", status.message());
    const std::optional<std::size_t> count = receive(patience);
    if (count == 0) throw ClientLost("the client left in the middle of its request");
    if (count) return;
    if (shutdown.cancelling.stop_requested()) refuse(cause::shutting_down, "the gateway is shutting down");
    refuse(cause::client_silent, "the request stalled for --idle-timeout = {} s", options_->idle_seconds);
  }

  // A write that failed may have sent any part of its bytes, and whatever came next would join that part.
  void send(std::string_view bytes) {
    if (std::exchange(lost_, true)) throw ClientLost("an earlier write failed");
    while (!bytes.empty()) bytes.remove_prefix(client->write(bytes, {idle_deadline(), shutdown.cancelling}));
    lost_ = false;
  }

  const Options* options_;
  Buffer scratch_ = Buffer::uninitialized(receive_bytes);
  std::string received_;
  std::size_t parsed_ = 0;
  std::string pending_;
  bool owes_continue_ = false;
  bool chunked_ = false;
  bool keep_alive_ = false;
  bool lost_ = false;
};

HttpConnection::HttpConnection(Duplex& client, const Options& options, Shutdown shutdown)
    : impl_(std::make_unique<Impl>(client, options, std::move(shutdown))) {}

HttpConnection::~HttpConnection() { impl_->close(); }

bool HttpConnection::next_request() { return impl_->read_head(); }
const std::string& HttpConnection::peer() const { return impl_->client->peer(); }
const RequestHead& HttpConnection::request() const { return impl_->parser->head; }
Outcome& HttpConnection::outcome() { return impl_->outcome; }
std::string_view HttpConnection::read_body() { return impl_->read_body(); }
bool HttpConnection::has_room() const { return impl_->client->has_room(); }
void HttpConnection::add_header(std::string_view name, std::string_view value) { impl_->add_header(name, value); }
void HttpConnection::remove_header(std::string_view name) { impl_->remove_header(name); }
void HttpConnection::close_after_response() { impl_->last_request = true; }
void HttpConnection::start(int status) { impl_->start(status, std::nullopt); }
void HttpConnection::write(std::string_view bytes) { impl_->write(bytes); }
void HttpConnection::finish() { impl_->finish(); }

void HttpConnection::check_wanted() const {
  if (impl_->client->peer_has_left()) throw ClientLost("the client left");
  if (impl_->shutdown.cancelling.stop_requested()) refuse(cause::shutting_down, "the gateway is shutting down");
}

void HttpConnection::send_headers_early() {
  impl_->put_status(200);
  impl_->send_pending();
}

void HttpConnection::reply(int status, std::string_view content_type, std::string_view body) {
  add_header("Content-Type", content_type);
  impl_->start(status, body.size());
  write(body);
  finish();
}

}  // namespace colwire::gateway
