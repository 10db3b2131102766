#include "gateway/sessions.hpp"

#include <condition_variable>
#include <utility>

#include "base/fail.hpp"
#include "client/digest.hpp"
#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

// Past this many, a session with no state still works, but `session_check` does not find it.
constexpr std::size_t most_session_names = 65'536;

}  // namespace

Sessions::Sessions(ClientOptions upstream, std::uint64_t most, Metrics::Number& count)
    : upstream_(std::move(upstream)),
      most_(most),
      count_(&count),
      reaper_([this](const std::stop_token& stop) { expire_until(stop); }) {}

Sessions::Entries::iterator Sessions::forget(Entries::iterator entry) {
  if (entry->second.state) --*count_;
  return entries_.erase(entry);
}

void Sessions::expire_until(const std::stop_token& stop) {
  std::condition_variable_any pause;
  std::unique_lock lock(mutex_);
  while (!pause.wait_for(lock, stop, std::chrono::seconds(1), [&stop] { return stop.stop_requested(); })) {
    const Clock::time_point now = Clock::now();
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      entry = entry->second.has_expired(now) ? forget(entry) : std::next(entry);
    }
  }
}

Sessions::Turn::Turn(Sessions& sessions, const QueryRequest& request) : sessions_(&sessions), terms_(request.session) {
  if (request.statement.leaves != client::Statement::Leaves::nothing) {
    state_ = std::make_unique<Session>(sessions.upstream_, request.login);
  }
  if (terms_.id.empty()) return;
  key_ = client::digest_of({request.login.user, request.login.password, terms_.id});

  const std::lock_guard lock(sessions.mutex_);
  Entries& entries = sessions.entries_;
  if (const auto old = entries.find(key_); old != entries.end() && old->second.has_expired(Clock::now())) {
    sessions.forget(old);
  }
  const auto found = entries.find(key_);
  if (found == entries.end()) {
    if (terms_.must_exist) refuse(cause::no_session, "the session {} is not found", excerpt(terms_.id));
  } else if (found->second.is_busy) {
    refuse(cause::session_locked, "the session {} is locked by a concurrent client", excerpt(terms_.id));
  } else if (found->second.is_lost) {
    sessions.forget(found);
    refuse(cause::no_session,
           "the session {} has ended with its connection, and its settings and temporary tables are gone",
           excerpt(terms_.id));
  } else if (found->second.state) {
    state_ = std::move(found->second.state);
    found->second.is_busy = true;
    return;
  }
  if (!state_) return;
  if (*sessions.count_ >= sessions.most_) {
    refuse(cause::no_room, "all of --max-sessions = {} have state; end one with close_session=1", sessions.most_);
  }
  entries[key_].is_busy = true;
  ++*sessions.count_;
}

void Sessions::Turn::confirm_login() {
  has_logged_in_ = true;
  if (key_.empty()) return;
  const std::lock_guard lock(sessions_->mutex_);
  if (sessions_->entries_.size() < most_session_names) sessions_->entries_.try_emplace(key_);
  renew_name();
}

void Sessions::Turn::renew_name() {
  const auto entry = sessions_->entries_.find(key_);
  if (entry != sessions_->entries_.end()) entry->second.expiry = Clock::now() + terms_.timeout;
}

Sessions::Turn::~Turn() {
  if (key_.empty()) return;
  const std::lock_guard lock(sessions_->mutex_);
  const auto found = sessions_->entries_.find(key_);
  if (found == sessions_->entries_.end()) return;
  Entry& entry = found->second;
  if (state_) {
    entry.is_busy = false;
    entry.is_lost = state_->has_state() && state_->is_lost();
    if (state_->has_state() && !entry.is_lost) entry.state = std::move(state_);
    if (!entry.state) --*sessions_->count_;
  }
  if (has_logged_in_ || entry.state || entry.is_lost) renew_name();
  if (terms_.closes && !entry.is_busy) sessions_->forget(found);
}

}  // namespace colwire::gateway
