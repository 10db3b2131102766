#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "client/dial.hpp"
#include "client/http_request.hpp"
#include "client/job.hpp"

namespace colwire::client {

/// Requests to one server, one after another, with bodies that are pushed and pulled in flat memory.
class HttpChannel {
 public:
  /// Nothing connects before the first request. `job` gives the login.
  HttpChannel(const Destination& destination, const Job& job);
  ~HttpChannel();

  /// Whether it asks to be logged in by its TLS certificate, and the way to stop that.
  bool logs_in_by_certificate() const;
  void log_in_by_password();

  bool has_connection() const;

  /// Drops any unfinished request, and begins this one.
  Task<> start(HttpRequest request, Watch& watch);

  /// For a streamed body. Returns how many of the bytes it has taken.
  std::size_t send(std::string_view bytes);
  void end_body();

  /// The bytes of the response's body that have arrived, valid until the next call.
  std::string_view take();

  /// Until there may be more to send or take. `silence` restarts if bytes have moved.
  Watch::Waiting wait(Deadline& silence, Watch& watch);

  /// Whether all of the response has been taken, clean or not.
  bool ended() const;

  /// Known once some of the body has come, or it has ended. The status is 0 if no response came. `name` is in lower
  /// case.
  int status() const;
  std::optional<std::string_view> header(const std::string& name) const;

  /// Throws unless the response, which has ended, arrived whole.
  void check_complete() const;
  bool could_not_connect() const;

  /// Whether the request has started and not ended.
  bool running() const;

  /// Closes the connection of a running request.
  void abort();

  /// For a message that quotes a proxy, which may quote our request.
  std::string without_secrets(std::string text) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace colwire::client
