#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "client/connection.hpp"

namespace colwire::client {

/// A client's connections. Thread-safe.
class Pool {
 public:
  /// Throws if the options are not usable.
  explicit Pool(ClientOptions options);

  const ClientOptions& options() const { return options_; }

  /// What USE and SET have chosen so far.
  std::shared_ptr<const KeptState> kept();

  /// Adds what a USE or SET chose, once the server has accepted it.
  void keep(const Statement& statement);

  /// A connection with the job's login and kept state that is known to work. Each must be followed by one `give_back`.
  std::unique_ptr<Connection> take(Job& job);

  /// `connection` is null if it had to be closed.
  void give_back(std::unique_ptr<Connection> connection, const Job& job) noexcept;

 private:
  /// Stands for a login and the kept settings, so that the pool holds no password and comparing reveals none.
  using Digest = std::array<unsigned char, 32>;

  struct Idle {
    std::unique_ptr<Connection> connection;
    Digest login;
    Clock::time_point since;
  };

  Digest digest(const Job& job) const;
  std::unique_ptr<Connection> wait_for_turn(Job& job);
  std::unique_ptr<Connection> take_idle(const Digest& login);
  void end_turn();
  std::unique_ptr<Connection> connect(Job& job);

  ClientOptions options_;
  std::mutex mutex_;
  std::condition_variable turn_;
  std::vector<Idle> idle_;  // The oldest first.
  pid_t process_ = getpid();
  std::size_t taken_ = 0;
  std::atomic<std::size_t> preferred_endpoint_ = 0;
  bool session_has_state_ = false;
  std::shared_ptr<const KeptState> kept_ = std::make_shared<KeptState>();  // Replaced, so that jobs can share it.
};

}  // namespace colwire::client
