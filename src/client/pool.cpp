#include "client/pool.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/fail.hpp"
#include "client/attempt.hpp"
#include "client/complete.hpp"
#include "client/digest.hpp"
#include "client/quoting.hpp"
#include "client/url.hpp"

namespace colwire::client {
namespace {

Deadline handshake_deadline(const ClientOptions& options, bool is_last_host) {
  const Deadline connecting(options.connect_timeout, "connect_timeout");
  const bool is_chosen = options.connect_timeout != ClientOptions().connect_timeout;
  const auto limit = options.handshake_timeout.value_or(is_chosen ? options.connect_timeout : std::chrono::minutes(5));
  const Deadline own(limit, "handshake_timeout");
  return limit == options.connect_timeout || (!is_last_host && connecting.end() < own.end()) ? connecting : own;
}

}  // namespace

bool is_unreachable(const Error& error, const Job& job) {
  const ErrorCode code = error.code();
  return !job.watch.has_ended() && (code == ErrorCode::io || code == ErrorCode::timeout || code == ErrorCode::corrupt);
}

Pool::Pool(ClientOptions options)
    : options_(completed(std::move(options))), hosts_(options_.endpoints.size(), options_.balance) {}

std::unique_lock<ForkSafeMutex> Pool::lock() {
  std::unique_lock held(mutex_);
  if (std::exchange(process_, {}).is_inherited()) {
    waiting_.clear();
    idle_.clear();
    counters_ = {};
  }
  return held;
}

PoolCounters Pool::counters() {
  const auto held = lock();
  PoolCounters now = counters_;
  now.idle = idle_.size();
  now.waiting = waiting_.size();
  return now;
}

std::shared_ptr<const KeptState> Pool::kept() {
  const auto held = lock();
  return kept_;
}

void Pool::keep(const Statement& statement) {
  if (statement.assignments.empty() && !options_.session) {
    throw needs_session({ErrorCode::unsupported, "without a session, this form of SET or USE would not last"});
  }
  const auto held = lock();
  auto changed = std::make_shared<KeptState>(*kept_);
  changed->apply(statement.assignments);
  kept_ = std::move(changed);
}

std::string Pool::identity(const Job& job) const {
  std::string text;
  if (options_.session) return text;  // Its one connection has run each USE and SET itself.
  const auto add = [&text](std::string_view part) {
    text.append(std::to_string(part.size())).append(" ").append(part);
  };
  add(job.login.user);
  add(job.login.database);
  add(job.has_own_login ? digest_of({job.login.password}) : "");
  add(job.login.roles.empty() ? "" : set_role_statement(job.login.roles));
  for (const Assignment& setting : job.kept->settings()) {
    add(setting.name);
    add(setting.literal);
  }
  return text;
}

bool Pool::has_expired(const Link& link, Clock::time_point now) const {
  const auto exceeds = [now](Clock::time_point since, std::chrono::milliseconds limit) {
    return limit.count() > 0 && std::chrono::ceil<std::chrono::milliseconds>(now - since) > limit;
  };
  return !options_.session &&
         (exceeds(link.last_used, options_.idle_timeout) || exceeds(link.opened, options_.max_lifetime));
}

// Reading the certificates costs more than a handshake. They are read again now and then, as they may be renewed.
net::TlsContext Pool::tls() {
  if (const auto held = lock(); tls_ && Clock::now() < tls_expiry_) return *tls_;
  net::TlsContext fresh = net::TlsContext::for_client(options_);
  const auto held = lock();
  tls_ = fresh;
  tls_expiry_ = Clock::now() + std::chrono::seconds(10);
  return fresh;
}

Destination Pool::destination(std::size_t host, bool is_last) {
  const bool shakes_hands = options_.tls && options_.transport == Transport::tcp;  // libcurl does that for HTTP.
  return {options_.endpoints[host], &options_, shakes_hands ? std::optional(tls()) : std::nullopt,
          handshake_deadline(options_, is_last)};
}

Pool::Lease::~Lease() {
  link_ = {};
  const auto held = pool_->lock();
  if (bell_) std::erase(pool_->waiting_, this);
  end_turn();
}

void Pool::Lease::end_turn() {
  if (!std::exchange(has_turn_, false)) return;
  if (pool_->waiting_.empty()) {
    --pool_->counters_.busy;
    return;
  }
  Lease& next = *pool_->waiting_.front();
  pool_->waiting_.pop_front();
  next.has_turn_ = true;
  next.bell_->ring();
}

bool Pool::Lease::has_turn() const {
  const auto held = pool_->lock();
  return has_turn_;
}

Task<> Pool::Lease::wait_for_turn(Job& job) {
  const ClientOptions& options = pool_->options_;
  identity_ = pool_->identity(job);
  if (const auto held = pool_->lock(); pool_->counters_.busy < options.max_connections) {
    ++pool_->counters_.busy;
    has_turn_ = true;
  } else {
    bell_.emplace();
    pool_->waiting_.push_back(this);
  }
  const Deadline deadline(options.pool_timeout.value_or(options.connect_timeout),
                          options.pool_timeout ? "pool_timeout" : "connect_timeout");
  const Deadline none;
  while (!has_turn()) {
    if (deadline.passed()) {
      const auto held = pool_->lock();
      ++pool_->counters_.timed_out;
      fail(ErrorCode::timeout, "unfinished queries held all of max_connections = {} for the whole {}",
           options.max_connections, deadline.text());
    }
    co_await job.watch.wait(bell_->descriptor(), POLLIN, none, deadline.end());
  }
  const auto held = pool_->lock();
  bell_.reset();
  hosts_ = pool_->hosts_.next_order();
}

bool Pool::Lease::reuse() {
  const ClientOptions& options = pool_->options_;
  std::vector<Link> closed;
  const auto held = pool_->lock();
  std::vector<Link>& idle = pool_->idle_;
  const auto take = [&idle](auto place) {
    Link link = std::move(*place);
    idle.erase(place);
    return link;
  };
  const Clock::time_point now = Clock::now();
  for (std::size_t i = idle.size(); i-- > 0;) {
    if (pool_->has_expired(idle[i], now)) closed.push_back(take(idle.begin() + i));
  }
  const bool has_room = pool_->counters_.busy + idle.size() <= options.max_connections;
  const auto newest = [&](bool on_any_host) {
    return std::find_if(idle.rbegin(), idle.rend(), [&](const Link& link) {
      return link.identity == identity_ && (on_any_host || link.host == hosts_.front());
    });
  };
  auto found = newest(options.balance == Balance::failover);
  if (found == idle.rend() && !has_room) found = newest(true);  // An even load is not worth closing a connection for.
  if (found == idle.rend()) {
    if (!has_room) closed.push_back(take(idle.begin()));
    return false;
  }
  link_ = take(std::next(found).base());
  ++pool_->counters_.reused;
  return true;
}

bool Pool::Lease::is_doubtful() const {
  return link_.has_failed || Clock::now() - link_.last_used > std::chrono::seconds(1);
}

void Pool::Lease::discard(bool was_silent) {
  const Link dead = std::exchange(link_, {});
  std::vector<Link> closed;
  const auto held = pool_->lock();
  std::vector<Link>& idle = pool_->idle_;
  const auto is_spared = [&](const Link& link) {
    return !was_silent || link.host != dead.host || link.last_used > dead.last_used;
  };
  const auto others = std::stable_partition(idle.begin(), idle.end(), is_spared);
  std::move(others, idle.end(), std::back_inserter(closed));
  idle.erase(others, idle.end());
  ++pool_->counters_.replaced;
}

void Pool::Lease::check_session() {
  const auto held = pool_->lock();
  if (!std::exchange(pool_->session_has_state_, false)) return;
  pool_->kept_ = std::make_shared<KeptState>();
  net::fail_by_setup("the session ended with its connection, and its settings and temporary tables are gone");
}

Task<> Pool::Lease::connect_to(std::size_t host, Job& job) {
  const Destination destination = pool_->destination(host, host == hosts_.back());
  const auto open = pool_->options_.transport == Transport::tcp ? connect_tcp : connect_http;
  std::unique_ptr<Connection> connection = co_await open(destination, job);
  link_ = Link{ProcessBound<Connection>(connection.release()), identity_, host, Clock::now(), Clock::now()};
  const auto held = pool_->lock();
  ++pool_->counters_.opened;
  pool_->hosts_.note_success(host);
}

Task<> Pool::Lease::connect(Job& job) {
  check_session();
  std::string reasons;
  for (const std::size_t host : hosts_) {
    const std::optional<Error> error = co_await attempt(connect_to(host, job));
    if (!error) co_return;
    const std::string name = to_string(pool_->options_.endpoints[host]);
    const bool tries_on = is_unreachable(*error, job);  // Another server would refuse the same login.
    if (tries_on) {
      const auto held = pool_->lock();
      ++pool_->counters_.failed;
      pool_->hosts_.note_failure(host);
    }
    if (!tries_on || hosts_.size() == 1) throw error->within({.source = name});
    reasons += fmt::format("{} {}: {}", reasons.empty() ? "" : ";", name, error->reason());
    if (host == hosts_.back()) fail(error->code(), "no host answers:{}", reasons);
  }
}

Task<> Pool::Lease::give_back(const Job& job, Watch& watch) {
  if (connection() == nullptr) co_return;
  const bool left_state = job.statement.kind == Statement::Kind::session;
  const bool is_session = pool_->options_.session;
  if (const auto held = pool_->lock(); left_state && is_session) pool_->session_has_state_ = true;
  link_.has_failed = !job.succeeded;
  // If this throws, the connection is closed, which is the other way to stop a query.
  const bool is_sound = co_await connection()->release(job, watch);
  if (!is_sound || (left_state && !is_session)) co_return;
  link_.last_used = Clock::now();
  const auto held = pool_->lock();
  pool_->idle_.push_back(std::move(link_));
  end_turn();
}

}  // namespace colwire::client
