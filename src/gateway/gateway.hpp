#pragma once

#include <colwire/limits.hpp>

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

// ClickHouse's HTTP interface, with its framing formats, in front of the TCP port of a server of any version.

namespace colwire::gateway {

struct Options {
  std::string upstream{};                 ///< As for `ClientOptions::from_url`, over TCP and without a login.
  std::string listen = "127.0.0.1:8124";  ///< Port 0 is any free one.
  std::string tls_certificate{};          ///< PEM files. Without them it speaks plain HTTP.
  std::string tls_key{};
  std::vector<std::string> origins{};  ///< The web pages that may send queries, as `https://host:port`.
  bool access_log = true;

  std::uint64_t max_connections = 512;
  std::uint64_t max_header_bytes = 256U << 10;     ///< The request line and the headers together.
  std::uint64_t max_query_bytes = 1U << 20;        ///< An INSERT's data may be longer.
  std::uint64_t max_held_bytes = 1U << 30;         ///< Of a response that waits for the end of its query.
  std::uint64_t idle_seconds = 30;                 ///< For a request's head, and for any stall of the client.
  std::uint64_t drain_seconds = 30;                ///< From `stop` until running queries are cancelled.
  std::uint64_t max_held_insert_bytes = 1U << 30;  ///< A longer INSERT is parsed by the gateway, and not the server.
  std::uint64_t max_sessions = 128;                ///< Of those that have state, and so a connection of their own.
  Limits limits{};
};

/// Serves until `stop` is requested and the running requests have ended. Once it listens, it calls `on_ready` with
/// its URL. Throws if it cannot start. SIGPIPE must be ignored.
void serve(const Options& options, const std::stop_token& stop,
           const std::function<void(const std::string&)>& on_ready);

}  // namespace colwire::gateway
