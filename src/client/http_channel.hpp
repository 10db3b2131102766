#pragma once

#include <colwire/client.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/watch.hpp"

namespace colwire::client {

/// POST requests to one server, one after another, with bodies that are pushed and pulled in flat memory.
class HttpChannel {
 public:
  struct Request {
    Settings arguments{};                ///< For the URL.
    std::vector<std::string> headers{};  ///< Whole lines. Never the user's text.
    std::optional<std::string> body{};   ///< If unset, it comes through `offer` and `end_body`.
    bool repeatable = false;             ///< It may be sent again if a kept connection turns out to be dead.
  };

  /// `options` must outlive the channel. Nothing connects before the first request.
  HttpChannel(const Endpoint& endpoint, const ClientOptions& options, const Login& login);
  ~HttpChannel();

  /// Drops any unfinished request, and begins this one.
  void start(Request request);

  /// Lends the next bytes of the body until they are `sent`, or the request is aborted.
  void offer(std::string_view bytes);
  bool sent() const;

  /// Goes on until the bytes are sent, some of the response has come, or the request has ended.
  void send(const Deadline& deadline, Watch& watch);
  void end_body();

  /// The next bytes of the response's body, valid until the next call; empty at its end, clean or not.
  std::string_view read(const Deadline& deadline, Watch& watch);

  /// Whether `read` has bytes to return at once.
  bool readable() const;

  /// Known once `read` has returned. The status is 0 if no response came. `name` is in lower case.
  int status() const;
  std::optional<std::string_view> header(const std::string& name) const;

  /// Throws unless the response, which `read` has reached the end of, arrived whole.
  void check_complete() const;

  /// Whether the request has started and not ended.
  bool running() const;

  /// Closes the connection of a running request.
  void abort();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace colwire::client
