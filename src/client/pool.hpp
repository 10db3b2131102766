#pragma once

#include <colwire/client.hpp>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "base/fork.hpp"
#include "client/connection.hpp"
#include "client/hosts.hpp"
#include "net/bell.hpp"

namespace colwire::client {

/// The connections of one client, and the turns to use them. Thread-safe.
class Pool {
 public:
  class Lease;

  explicit Pool(ClientOptions options);

  const ClientOptions& options() const { return options_; }
  PoolCounters counters();

  /// What USE and SET have chosen so far.
  std::shared_ptr<const KeptState> kept();

  /// Adds what a USE or SET chose, once the server has accepted it.
  void keep(const Statement& statement);

 private:
  struct Link {
    ProcessBound<Connection> connection;
    std::string identity;
    std::size_t host = 0;
    Clock::time_point opened;
    Clock::time_point last_used;
    bool has_failed = false;  ///< Its last job. A server may hang up a moment after it has reported an error.
  };

  /// Locks the pool. In the child of a fork, it first forgets the parent's connections and queries.
  std::unique_lock<ForkSafeMutex> lock();

  /// Stands for a login and the kept settings. It has no password, so that comparing reveals none.
  std::string identity(const Job& job) const;

  bool has_expired(const Link& link, Clock::time_point now) const;
  Destination destination(std::size_t host, bool is_last);
  net::TlsContext tls();

  const ClientOptions options_;

  ForkSafeMutex mutex_;  // No connection is closed under it.
  ProcessMark process_;
  std::deque<Lease*> waiting_;
  std::vector<Link> idle_;  // The oldest first.
  Hosts hosts_;
  PoolCounters counters_;  // Its `idle` and `waiting` are not kept up.
  bool session_has_state_ = false;
  std::shared_ptr<const KeptState> kept_ = std::make_shared<KeptState>();  // Replaced, so that jobs can share it.
  std::optional<net::TlsContext> tls_;
  Clock::time_point tls_expiry_;
};

/// One job's place in the queue, then its turn and its connection. Destroying it closes that connection, unless it has
/// been given back, and passes the turn on.
class Pool::Lease {
 public:
  explicit Lease(std::shared_ptr<Pool> pool) : pool_(std::move(pool)) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  Pool& pool() const { return *pool_; }

  /// Null until `reuse` or `connect` has given one.
  Connection* connection() const { return link_.connection.get(); }

  /// Turns are given in the order in which they were asked for.
  Task<> wait_for_turn(Job& job);

  /// Takes a resting connection with the job's login and kept state, if there is one.
  bool reuse();

  /// Whether that may have died without its socket showing it: it has rested for a while, or its last job failed.
  bool is_doubtful() const;

  /// Closes one that turned out to be dead. If only a timeout showed that, it also closes those to the same host that
  /// have rested longer, as each would cost another.
  void discard(bool was_silent);

  /// Tries each host.
  Task<> connect(Job& job);

  /// Lets the connection stop the job, and then keeps it for another if it can. As `Connection::release`.
  Task<> give_back(const Job& job, Watch& watch);

 private:
  bool has_turn() const;
  void end_turn();  // Under the lock.
  void check_session();
  Task<> connect_to(std::size_t host, Job& job);

  std::shared_ptr<Pool> pool_;
  std::optional<net::Bell> bell_;  // Only if it has had to wait.
  bool has_turn_ = false;          // The pool's mutex guards it.
  std::string identity_;
  std::vector<std::size_t> hosts_;
  Link link_;
};

/// Whether an error says that a server cannot be reached, rather than what it thinks of us.
bool is_unreachable(const Error& error, const Job& job);

}  // namespace colwire::client
