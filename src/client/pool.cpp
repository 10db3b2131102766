#include "client/pool.hpp"

#include <openssl/sha.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/ascii.hpp"
#include "client/url.hpp"

namespace colwire::client {
namespace {

bool is_unreachable(const Error& error) {
  return error.code() == ErrorCode::io || error.code() == ErrorCode::timeout || error.code() == ErrorCode::corrupt;
}

void complete(ClientOptions& options) {
  if (options.endpoints.empty()) fail(ErrorCode::invalid_argument, "a client needs at least one endpoint");
  if (options.max_connections == 0) fail(ErrorCode::invalid_argument, "max_connections must be at least 1");
  if (!options.tls && !options.ca_file.empty()) {
    fail(ErrorCode::invalid_argument, "a CA file is given but TLS is off; use clickhouses:// or https://");
  }
  const bool http = options.transport == Transport::http;
  for (Endpoint& endpoint : options.endpoints) {
    const auto allowed = [](char c) { return is_word_character(c) || c == '.' || c == '-' || c == ':' || c == '%'; };
    if (endpoint.host.empty() || !std::all_of(endpoint.host.begin(), endpoint.host.end(), allowed)) {
      fail(ErrorCode::invalid_argument, "expected a host's name or address, found {}", excerpt(endpoint.host));
    }
    if (endpoint.port == 0) endpoint.port = http ? (options.tls ? 8443 : 8123) : (options.tls ? 9440 : 9000);
  }
  if (!options.password) {
    const char* from_environment = std::getenv("CLICKHOUSE_PASSWORD");
    options.password = from_environment != nullptr ? from_environment : "";
  }
  if (options.session) options.max_connections = 1;
}

}  // namespace

Pool::Pool(ClientOptions options) : options_(std::move(options)) { complete(options_); }

std::shared_ptr<const KeptState> Pool::kept() {
  const std::lock_guard lock(mutex_);
  return kept_;
}

void Pool::keep(const Statement& statement) {
  if (statement.assignments.empty() && !options_.session) {
    throw needs_session({ErrorCode::unsupported, "without a session, this form of SET or USE would not last"});
  }
  const std::lock_guard lock(mutex_);
  auto changed = std::make_shared<KeptState>(*kept_);
  changed->apply(statement.assignments);
  kept_ = std::move(changed);
}

std::unique_ptr<Connection> Pool::take(Job& job) {
  std::unique_ptr<Connection> connection = wait_for_turn(job);
  try {
    try {
      if (connection) connection->check_alive(job.watch);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled) throw;
      connection.reset();
    }
    if (connection) return connection;
    // A session has one turn, and we hold it.
    if (options_.session && std::exchange(session_has_state_, false)) {
      const std::lock_guard lock(mutex_);
      kept_ = std::make_shared<KeptState>();
      fail(ErrorCode::io, "the session ended with its connection, and its settings and temporary tables are gone");
    }
    return connect(job);
  } catch (...) {
    end_turn();
    throw;
  }
}

void Pool::give_back(std::unique_ptr<Connection> connection, const Job& job) noexcept {
  const bool left_state = job.statement.kind == Statement::Kind::session;
  if (left_state && !options_.session) connection.reset();
  {
    const std::lock_guard lock(mutex_);
    session_has_state_ |= left_state && options_.session;
    if (connection) idle_.push_back({std::move(connection), digest(job), Clock::now()});
  }
  end_turn();
}

void Pool::end_turn() {
  const std::lock_guard lock(mutex_);
  --taken_;
  turn_.notify_one();
}

Pool::Digest Pool::digest(const Job& job) const {
  if (options_.session) return {};  // Its one connection has run each USE and SET itself.
  std::string text;
  const auto add = [&text](std::string_view part) { text += fmt::format("{} {}", part.size(), part); };
  add(job.login.user);
  add(job.login.database);
  add(job.login.password);
  for (const Assignment& setting : job.kept->settings()) {
    add(setting.name);
    add(setting.literal);
  }
  Digest result{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), result.data());
  return result;
}

std::unique_ptr<Connection> Pool::wait_for_turn(Job& job) {
  const Digest login = digest(job);
  const Deadline deadline(options_.connect_timeout, "connect_timeout");
  while (!deadline.passed()) {
    job.watch.check();  // The caller's code, so not under the lock.
    std::unique_lock lock(mutex_);
    if (turn_.wait_for(lock, Watch::slice, [this] { return taken_ < options_.max_connections; })) {
      ++taken_;
      return take_idle(login);
    }
  }
  fail(ErrorCode::timeout, "unfinished queries held all of max_connections = {} for the whole connect_timeout",
       options_.max_connections);
}

// Null if a new connection is needed, for which it makes room.
std::unique_ptr<Connection> Pool::take_idle(const Digest& login) {
  if (const pid_t process = getpid(); std::exchange(process_, process) != process) {
    // After a fork they are the parent's, and even closing them would write to its streams.
    for (Idle& idle : std::exchange(idle_, {})) std::ignore = idle.connection.release();
  }
  if (options_.idle_timeout.count() > 0 && !options_.session) {
    std::erase_if(idle_,
                  [oldest = Clock::now() - options_.idle_timeout](const Idle& idle) { return idle.since < oldest; });
  }
  const auto newest = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Idle& idle) { return idle.login == login; });
  if (newest == idle_.rend()) {
    if (taken_ + idle_.size() > options_.max_connections) idle_.erase(idle_.begin());
    return nullptr;
  }
  std::unique_ptr<Connection> connection = std::move(newest->connection);
  idle_.erase(std::next(newest).base());
  return connection;
}

// A server that answers has the last word: another would refuse the same login.
std::unique_ptr<Connection> Pool::connect(Job& job) {
  const std::size_t count = options_.endpoints.size();
  const std::size_t first = preferred_endpoint_;
  std::string reasons;
  for (std::size_t tried = 1;; ++tried) {
    const std::size_t index = (first + tried - 1) % count;
    const Endpoint& endpoint = options_.endpoints[index];
    try {
      auto connection = (options_.transport == Transport::tcp ? connect_tcp : connect_http)(endpoint, options_, job);
      preferred_endpoint_ = index;
      return connection;
    } catch (const Error& error) {
      if (count == 1 || !is_unreachable(error)) throw error.within({.source = to_string(endpoint)});
      reasons += fmt::format("{} {}: {}", tried == 1 ? "" : ";", to_string(endpoint), error.reason());
      if (tried == count) fail(error.code(), "no host answers:{}", reasons);
    }
  }
}

}  // namespace colwire::client
