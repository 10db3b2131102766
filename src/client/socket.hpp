#pragma once

#include <colwire/client_options.hpp>
#include <colwire/stream.hpp>

#include <memory>
#include <string_view>

#include "client/watch.hpp"

namespace colwire::client {

/// A TCP connection, with TLS if the options ask for it. No call waits past its deadline or its watch.
class Socket {
 public:
  Socket(const Endpoint& endpoint, const ClientOptions& options, const Deadline& deadline, Watch& watch);
  ~Socket();

  struct Received {
    std::string_view bytes{};
    Owner owner{};
  };

  /// The next bytes. The end of the stream is an error.
  Received read(const Deadline& deadline, Watch& watch);

  /// The same, but empty if none have arrived.
  Received try_read();

  /// Says that a block has ended. Until the next such call, what is received adjoins in memory as far as it can.
  void end_block();

  /// The deadline restarts whenever the peer takes some bytes. After a throw, only reads are possible.
  void write(std::string_view bytes, Deadline deadline, Watch& watch);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace colwire::client
