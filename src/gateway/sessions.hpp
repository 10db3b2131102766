#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "gateway/metrics.hpp"
#include "gateway/session.hpp"

namespace colwire::gateway {

/// The sessions of all logins. Thread-safe.
///
/// Some clients send an id with every request. So a session is only a name until a statement leaves state, and until
/// then its requests use the common connections, side by side.
class Sessions {
 public:
  class Turn;

  /// `count` is kept at the number of sessions that have state, which is at most `most`. It must outlive this.
  Sessions(ClientOptions upstream, std::uint64_t most, Metrics::Number& count);

 private:
  struct Entry {
    std::unique_ptr<Session> state{};  ///< Null if there is none, or a request has it.
    bool is_busy = false;              ///< A request has it.
    bool is_lost = false;              ///< It had state, and its client has not been told.
    Clock::time_point expiry{};

    bool has_expired(Clock::time_point now) const { return !is_busy && expiry <= now; }
  };
  using Entries = std::map<std::string, Entry>;

  Entries::iterator forget(Entries::iterator entry);  // Under the lock.
  void expire_until(const std::stop_token& stop);

  const ClientOptions upstream_;
  const std::uint64_t most_;
  Metrics::Number* count_;

  std::mutex mutex_;
  Entries entries_;  // By a digest of the user, the password and the id.
  std::jthread reaper_;
};

/// One request's use of its session. It must end before the response does, as the next request may follow at once.
class Sessions::Turn {
 public:
  /// Throws if the session is in use, must exist and does not, or is one too many.
  Turn(Sessions& sessions, const QueryRequest& request);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  /// Null if the request neither finds state nor leaves any. Without an id, the state ends with the turn.
  Session* state() const { return state_.get(); }

  /// Says that the server takes this login. Without that, no name is remembered.
  void confirm_login();

 private:
  void renew_name();  // Under the lock.

  Sessions* sessions_;
  SessionTerms terms_;
  std::string key_;
  std::unique_ptr<Session> state_;
  bool has_logged_in_ = false;
};

}  // namespace colwire::gateway
