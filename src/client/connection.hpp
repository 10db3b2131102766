#pragma once

#include <colwire/client.hpp>

#include <memory>
#include <optional>

#include "base/task.hpp"
#include "client/dial.hpp"
#include "client/job.hpp"

namespace colwire::client {

/// A logged-in link to one server, which runs one job at a time. Each job ends with `release`, whatever happened, and
/// whichever of its tasks was destroyed while it waited.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual const ServerInfo& server() const = 0;

  /// Before each job but the first. It spends a round trip only if `doubtful`, and if the job could not be sent again.
  virtual Task<> resume(Job& job, bool doubtful) = 0;

  /// For a job that failed to start: whether the connection had died before it, so that another may take its place.
  virtual bool died_resting(const Job& job) const = 0;

  virtual Task<> ping(Job& job) = 0;

  /// The zone that the job's times are in, unless their types name one.
  virtual Task<std::string> timezone_for(Job& job) = 0;

  /// The first block tells the schema, if the statement has a result.
  virtual Task<> start_query(Job& job) = 0;
  virtual Task<std::optional<Block>> next_block(Job& job) = 0;

  virtual Task<Schema> start_insert(Job& job) = 0;

  /// It is done with `block`, which has rows, when it first waits.
  virtual Task<> write_block(Job& job, const Block& block) = 0;
  virtual Task<> finish_insert(Job& job) = 0;

  /// Stops the job on the server unless it has ended. True if the connection can take another. It is done with `job`
  /// when it first waits, and does no long work before that.
  virtual Task<bool> release(const Job& job, Watch& watch) = 0;
};

/// Logs in for `job`, and takes on its kept state.
Task<std::unique_ptr<Connection>> connect_tcp(const Destination& destination, Job& job);
Task<std::unique_ptr<Connection>> connect_http(const Destination& destination, Job& job);

/// How long stopping a query may take.
inline constexpr std::chrono::milliseconds cancel_timeout{2000};

}  // namespace colwire::client
