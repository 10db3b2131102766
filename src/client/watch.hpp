#pragma once

#include <colwire/client.hpp>

#include <chrono>
#include <coroutine>
#include <functional>
#include <stop_token>
#include <string_view>

// The client's code never blocks. It is made of tasks, which stop at `co_await watch.wait(...)`. Whoever drives them
// polls for what the watch wants, and resumes it.

namespace colwire::client {

using Clock = std::chrono::steady_clock;

/// How long a wait may last. A limit of 0 is none.
class Deadline {
 public:
  Deadline() = default;

  /// `name` is the option that the limit came from.
  Deadline(std::chrono::milliseconds limit, std::string_view name) : limit_(limit), name_(name) {}

  void restart() { start_ = Clock::now(); }
  Clock::time_point end() const;
  bool passed() const { return limit_.count() > 0 && Clock::now() >= end(); }

  /// Throws `ErrorCode::timeout` once it has passed.
  void check() const;

  /// `name = 1.5 s`.
  std::string text() const;

 private:
  std::chrono::milliseconds limit_{0};
  std::string_view name_;
  Clock::time_point start_ = Clock::now();
};

/// Where one task waits, and the caller's ways to end it.
class Watch {
 public:
  /// How often it looks at a stop token, and calls `on_wait`.
  static constexpr std::chrono::milliseconds slice{50};

  Watch() = default;
  explicit Watch(const QueryOptions& options);

  // For the task.

  /// Throws if the caller has cancelled, or the query's time is up.
  void check();
  bool has_timed_out() const { return whole_.passed(); }

  /// Whether the caller has ended the task, by its timeout or by a throw from `call`. Then no connection is to blame.
  bool has_ended() const { return has_thrown_ || has_timed_out(); }

  template <typename Callback>
  void call(const Callback& callback) {
    has_thrown_ = true;
    callback();
    has_thrown_ = false;
  }

  struct [[nodiscard]] Waiting {
    bool await_ready() const { return false; }
    void await_suspend(std::coroutine_handle<> task) const { watch->task_ = task; }
    void await_resume() const { watch->check(); }
    Watch* watch;
  };

  /// Waits for `events` on `descriptor`, or until `wake`. It may end sooner, so the task must try again in a loop.
  /// Throws if `deadline` has passed.
  Waiting wait(int descriptor, short events, const Deadline& deadline,
               Clock::time_point wake = Clock::time_point::max());

  Waiting sleep(std::chrono::milliseconds time) { return wait(-1, 0, {}, Clock::now() + time); }

  // For its driver.

  const Wait& wanted() const { return wanted_; }

  /// Runs the task to its next wait, or to its end. @pre It is waiting.
  void resume();

  /// Blocks until there is a reason to resume.
  void block() const;

 private:
  std::stop_token stop_;
  std::function<void()> on_wait_;
  Clock::time_point next_call_;
  Deadline whole_;
  bool has_thrown_ = false;

  std::coroutine_handle<> task_;
  Wait wanted_;
};

}  // namespace colwire::client
