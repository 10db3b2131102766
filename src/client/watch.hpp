#pragma once

#include <chrono>
#include <functional>
#include <stop_token>

#include "base/fail.hpp"

namespace colwire::client {

using Clock = std::chrono::steady_clock;

/// The caller's ways to end a wait. Everything that blocks does so in slices, and calls `check` between them.
class Watch {
 public:
  static constexpr std::chrono::milliseconds slice{50};

  Watch() = default;
  Watch(std::stop_token stop, std::function<void()> on_wait) : stop_(std::move(stop)), on_wait_(std::move(on_wait)) {}

  void check() {
    if (on_wait_ && Clock::now() >= next_call_) {
      next_call_ = Clock::now() + slice;
      on_wait_();
    }
    if (stop_.stop_requested()) fail(ErrorCode::cancelled, "the query was cancelled");
  }

 private:
  std::stop_token stop_;
  std::function<void()> on_wait_;
  Clock::time_point next_call_;
};

/// Throws `ErrorCode::timeout` once a wait has lasted `limit`. A limit of 0 is none.
class Deadline {
 public:
  /// `name` is the option that the limit came from.
  Deadline(std::chrono::milliseconds limit, std::string_view name) : limit_(limit), name_(name) {}

  void restart() { start_ = Clock::now(); }

  bool passed() const {
    return limit_.count() > 0 && std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start_) >= limit_;
  }

  void check() const {
    if (passed()) {
      fail(ErrorCode::timeout, "no answer within {} = {} s", name_, static_cast<double>(limit_.count()) / 1000);
    }
  }

 private:
  std::chrono::milliseconds limit_;
  std::string_view name_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace colwire::client
