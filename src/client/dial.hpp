#pragma once

#include <colwire/client_options.hpp>

#include <optional>
#include <vector>

#include "base/task.hpp"
#include "client/watch.hpp"
#include "net/socket.hpp"

namespace colwire::client {

/// One host of a client, and how to reach it.
struct Destination {
  Endpoint endpoint;             ///< It has a port.
  const ClientOptions* options;  ///< They outlive every connection.
  std::optional<net::TlsContext> tls;
  Deadline handshake;

  Deadline connect_timeout() const { return {options->connect_timeout, "connect_timeout"}; }
  Deadline read_timeout() const { return {options->read_timeout, "read_timeout"}; }
};

Task<std::vector<net::Address>> look_up(const Endpoint& endpoint, const Deadline& deadline, Watch& watch);

/// Connects to the first of the host's addresses that accepts, and shakes hands if there is TLS.
Task<net::Socket> dial(const Destination& destination, const Deadline& deadline, Watch& watch);

}  // namespace colwire::client
