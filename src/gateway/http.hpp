#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gateway/gateway.hpp"
#include "gateway/socket.hpp"

namespace colwire::gateway {

inline constexpr std::string_view plain_text = "text/plain; charset=UTF-8";

using Headers = std::vector<std::pair<std::string, std::string>>;

struct RequestHead {
  std::string method{};
  std::string path{};
  std::string query{};  ///< After the `?`, still encoded.
  Headers headers{};

  /// The first of that name, in any letter case.
  std::optional<std::string_view> header(std::string_view name) const;
};

/// The two stages of a shutdown.
struct Shutdown {
  std::stop_token draining;    ///< No new request starts.
  std::stop_token cancelling;  ///< Those that still run are ended.
};

/// What one request came to, for the log and the metrics.
struct Outcome {
  Clock::time_point start = Clock::now();
  int status = 0;         ///< 0 if none was sent.
  bool complete = false;  ///< The response was sent to its end.
  std::uint64_t received_bytes = 0;
  std::uint64_t sent_bytes = 0;
  std::string user{};
  std::string query_id{};
  int exception_code = 0;
};

/// The server's side of HTTP/1.1 on one connection, a request at a time. Every call waits for the client, which is
/// what slows a query down to its reader. A bad request is a `Failure`, and a broken connection `ClientLost`.
class HttpConnection {
 public:
  /// `client` and `options` must outlive it.
  HttpConnection(Duplex& client, const Options& options, Shutdown shutdown);
  ~HttpConnection();

  /// Reads the next request's head. False if there is none to come.
  bool next_request();

  const std::string& peer() const;
  const RequestHead& request() const;
  Outcome& outcome();

  /// The next bytes of the request's body, valid until the next call. Empty at its end.
  std::string_view read_body();

  /// Throws if the client has left, or the gateway has stopped waiting for requests to end.
  void check_wanted() const;

  /// Whether a small write would return at once.
  bool has_room() const;

  /// Control characters in a value are replaced, so no text can end its header.
  void add_header(std::string_view name, std::string_view value);

  /// Takes back the headers of that name which have not been sent.
  void remove_header(std::string_view name);

  /// Sends the headers so far, and so commits to status 200, but leaves room for more.
  void send_headers_early();

  /// Before `start`: takes no further request on this connection.
  void close_after_response();

  /// Ends the head. It goes out with the first `write`, or with `finish`.
  void start(int status);
  void write(std::string_view bytes);

  /// Without this the connection closes after the request, and the client sees a response that was cut short.
  void finish();

  /// A whole response.
  void reply(int status, std::string_view content_type, std::string_view body);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace colwire::gateway
