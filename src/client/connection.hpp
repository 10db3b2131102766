#pragma once

#include <colwire/client.hpp>

#include <memory>
#include <optional>

#include "client/job.hpp"

namespace colwire::client {

/// A logged-in link to one server, which runs one job at a time. Each job ends with `release`, whatever happened.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual const ServerInfo& server() const = 0;

  /// Throws if the connection has died while it was idle.
  virtual void check_alive(Watch& watch) = 0;

  /// The zone that the job's times are in, unless their types name one.
  virtual std::string timezone_for(Job& job) = 0;

  /// The first block tells the schema, if the statement has a result.
  virtual void start_query(Job& job) = 0;
  virtual std::optional<Block> next_block(Job& job) = 0;

  virtual Schema start_insert(Job& job) = 0;
  virtual void write_block(Job& job, const Block& block) = 0;
  virtual void finish_insert(Job& job) = 0;

  /// Stops the job on the server unless it has ended. True if the connection can take another.
  virtual bool release(Job& job) = 0;
};

/// Logs in for `job`, and takes on its kept state. `options` must outlive the connection. The endpoint has a port.
std::unique_ptr<Connection> connect_tcp(const Endpoint& endpoint, const ClientOptions& options, Job& job);
std::unique_ptr<Connection> connect_http(const Endpoint& endpoint, const ClientOptions& options, Job& job);

/// How long stopping a query may hold up its caller.
inline constexpr std::chrono::milliseconds cancel_timeout{2000};

}  // namespace colwire::client
