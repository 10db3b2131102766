#include "client/verdict.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"

namespace colwire::client {
namespace {

constexpr int unknown_status_of_insert = 319;

constexpr auto passing_causes = std::to_array<int>({
    159,  // TIMEOUT_EXCEEDED
    201,  // QUOTA_EXCEEDED
    202,  // TOO_MANY_SIMULTANEOUS_QUERIES
    203,  // NO_FREE_CONNECTION
    209,  // SOCKET_TIMEOUT
    210,  // NETWORK_ERROR
    225,  // NO_ZOOKEEPER
    236,  // ABORTED
    241,  // MEMORY_LIMIT_EXCEEDED
    242,  // TABLE_IS_READ_ONLY
    252,  // TOO_MANY_PARTS
    279,  // ALL_CONNECTION_TRIES_FAILED
    285,  // TOO_FEW_LIVE_REPLICAS
    286,  // UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE
    unknown_status_of_insert,
    373,  // SESSION_IS_LOCKED
    439,  // CANNOT_SCHEDULE_TASK
    745,  // SERVER_OVERLOADED
    999,  // KEEPER_EXCEPTION
});

bool is_transient(const Error& error) {
  if (error.code() == ErrorCode::server) return std::ranges::count(passing_causes, error.server_code()) != 0;
  return error.code() == ErrorCode::io || error.code() == ErrorCode::timeout || error.code() == ErrorCode::truncated;
}

Delivery delivery_of(const Error& error, const Job& job) {
  if (error.code() != ErrorCode::server) return job.sent || job.was_sent ? Delivery::unconfirmed : Delivery::unsent;
  return error.server_code() == unknown_status_of_insert ? Delivery::unconfirmed : Delivery::refused;
}

}  // namespace

Error judged(const Error& error, const Job& job) {
  // Where an error was thrown it may be known that no retry helps, or that a proxy refused. Only the job knows what
  // was sent.
  const bool transient = error.delivery() ? error.transient() : is_transient(error);
  const Delivery delivery = error.delivery() == Delivery::refused ? Delivery::refused : delivery_of(error, job);
  const bool is_in_doubt = delivery == Delivery::unconfirmed && !job.statement.read_only();
  if (!is_in_doubt || error.code() == ErrorCode::server || !transient) return error.with(delivery, transient);
  return rewrapped(error, error.code(), error.reason() + "; the server may have run the statement", error.location())
      .with(delivery, transient);
}

}  // namespace colwire::client
