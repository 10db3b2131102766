#include "client/watch.hpp"

#include <poll.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "base/fail.hpp"

namespace colwire {

int Wait::milliseconds() const {
  const auto now = client::Clock::now();
  if (until <= now) return 0;
  return static_cast<int>(
      std::min<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(until - now).count(), INT_MAX));
}

namespace client {

Clock::time_point Deadline::end() const {
  constexpr std::chrono::years longest{100};  // More could overflow the clock.
  return limit_.count() > 0 && limit_ < longest ? start_ + limit_ : Clock::time_point::max();
}

void Deadline::check() const {
  if (passed()) fail(ErrorCode::timeout, "no answer within {}", text());
}

std::string Deadline::text() const {
  return fmt::format("{} = {} s", name_, static_cast<double>(limit_.count()) / 1000);
}

Watch::Watch(const QueryOptions& options)
    : stop_(options.stop), on_wait_(options.on_wait), whole_(options.timeout, "timeout") {}

void Watch::check() {
  if (on_wait_ && Clock::now() >= next_call_) {
    next_call_ = Clock::now() + slice;
    call(on_wait_);
  }
  if (stop_.stop_requested()) fail(ErrorCode::cancelled, "the query was cancelled");
  if (has_timed_out()) fail(ErrorCode::timeout, "the query did not end within its {}", whole_.text());
}

Watch::Waiting Watch::wait(int descriptor, short events, const Deadline& deadline, Clock::time_point wake) {
  deadline.check();
  wanted_ = {descriptor, events, std::min({wake, deadline.end(), whole_.end()})};
  if (on_wait_ || stop_.stop_possible()) wanted_.until = std::min(wanted_.until, Clock::now() + slice);
  return {this};
}

void Watch::resume() {
  wanted_ = {};
  std::exchange(task_, nullptr).resume();
}

void Watch::block() const {
  pollfd entry{wanted_.descriptor, wanted_.events, 0};
  ::poll(&entry, 1, wanted_.milliseconds());
}

}  // namespace client
}  // namespace colwire
