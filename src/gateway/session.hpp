#pragma once

#include <colwire/client.hpp>

#include <optional>
#include <string>

#include "gateway/request.hpp"

namespace colwire::gateway {

/// A server that refuses the settings of a query's packet closes the connection, but not for those of a SETTINGS
/// clause. So for a session's client this tries them in a clause first, and throws the refusal.
void try_settings(const Client& client, const QueryOptions& options);

/// The state of one session. The server keeps it, on a connection that serves nothing else. One thread at a time.
class Session {
 public:
  /// It does not connect yet.
  Session(ClientOptions upstream, const Login& login);

  const Client& client() const { return client_; }

  /// What SET has chosen, for the server or for the gateway.
  Settings settings() const;

  /// Puts in force the request's database and roles, or else the session's own.
  void prepare(const QueryRequest& request);

  /// Takes note of a statement that has succeeded.
  void keep(const QueryRequest& request);

  bool has_state() const { return has_state_; }

  /// Between requests: whether the connection has been closed, and the state with it.
  bool is_lost() const { return client_.counters().idle == 0; }

 private:
  /// Over HTTP a request can choose a database or roles for itself alone. Over TCP only a statement can, and it lasts.
  struct Choice {
    std::optional<std::string> restoring{};  ///< Brings back the session's own choice, while that is not in force.
    std::string in_force{};                  ///< The statement that has replaced it. Empty if it must be run again.
  };

  using Describe = std::string (*)(const Client&, const QueryOptions&);

  void choose(Choice& choice, const std::string& wanted, Describe current, const QueryOptions& options);

  Client client_;
  Settings gateway_settings_;
  Choice database_;
  Choice roles_;
  bool has_state_ = false;
};

}  // namespace colwire::gateway
