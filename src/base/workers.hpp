#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

namespace colwire {

inline constexpr unsigned most_threads = 256;

/// What a `threads` option means: 0 is one for each core.
unsigned thread_count(unsigned option);

/// Runs jobs on up to `threads` threads. The one that owns the object is one of them: it works while it waits.
/// The others are started when there is work for them.
class Workers {
 public:
  explicit Workers(unsigned threads);
  ~Workers();

  void submit(std::function<void()> job);

  /// Returns when the oldest job has run, and throws what it threw. @pre There is one.
  void wait_for_oldest();

  /// Forgets all jobs, once those that have begun have ended.
  void abandon() noexcept;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Jobs that run on several threads and come back in order. A few `Job` objects take turns, with their buffers and
/// contexts, which bounds the memory. For one thread at a time.
template <typename Job>
class Pipeline {
 public:
  /// Each job is made from `arguments`.
  template <typename... Arguments>
  explicit Pipeline(unsigned threads, Arguments... arguments) : workers_(threads) {
    while (jobs_.size() < jobs_per_thread * threads) jobs_.emplace_back(arguments...);
  }

  bool empty() const { return running_ == 0; }
  bool full() const { return running_ == jobs_.size(); }

  /// The job to be started next, to give it its input. @pre `!full()`.
  Job& vacant() { return jobs_[(oldest_ + running_) % jobs_.size()]; }

  /// Has some thread call `vacant().run()`.
  void start() {
    workers_.submit([&job = vacant()] { job.run(); });
    ++running_;
  }

  /// Waits for the oldest job, and throws what it threw. It may be the next `vacant()`. @pre `!empty()`.
  Job& finish() {
    Job& job = jobs_[std::exchange(oldest_, (oldest_ + 1) % jobs_.size())];
    --running_;
    workers_.wait_for_oldest();
    return job;
  }

  void abandon() noexcept {
    workers_.abandon();
    running_ = 0;
  }

 private:
  static constexpr std::size_t jobs_per_thread = 4;  // With fewer, the others run dry while the owner runs a long one.

  std::deque<Job> jobs_;
  std::size_t oldest_ = 0;
  std::size_t running_ = 0;
  Workers workers_;  // Last, so that it ends before the jobs that it runs.
};

}  // namespace colwire
