#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

#include "base/fork.hpp"

namespace colwire {

/// What a `threads` option means: 0 is one for each core.
unsigned thread_count(unsigned option);

/// The CPU time that all jobs of this process have taken. The rest of its time is what more threads cannot share.
double seconds_in_jobs();

/// A queue of jobs, which run on up to `threads` threads. The one that owns the object is one of them: it works while
/// it waits. The others belong to one executor for the whole process, which starts them when there is work, has as
/// many as the largest `threads` needs, and ends with the last queue.
class Workers {
 public:
  explicit Workers(unsigned threads);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  void submit(std::function<void()> job);

  /// Returns when the oldest job has run, and throws what it threw. @pre There is one.
  void wait_for_oldest();

  /// Forgets all jobs, once those that have begun have ended.
  void abandon() noexcept;

 private:
  class Executor;
  struct Queue;

  Queue& queue();

  ProcessBound<Queue> queue_;
};

/// Calls `work` with the index of each of a block's `columns`, on as many threads as the option `threads` says if
/// there are enough `rows` to pay for that. It throws the error of the lowest index.
void for_each_column(std::size_t columns, std::size_t rows, unsigned threads,
                     const std::function<void(std::size_t)>& work);

/// Jobs that run on several threads and come back in order. A few `Job` objects take turns, with their buffers and
/// contexts, which bounds the memory. For one thread at a time.
template <typename Job>
class Pipeline {
 public:
  /// Each job is made from `arguments`.
  template <typename... Arguments>
  explicit Pipeline(unsigned threads, Arguments... arguments) : workers_(threads) {
    while (jobs_->size() < jobs_per_thread * threads) jobs_->emplace_back(arguments...);
  }

  std::size_t size() const { return running_; }
  bool empty() const { return running_ == 0; }
  bool full() const { return running_ == jobs_->size(); }

  /// Only what it was given may be looked at. @pre `!empty()`.
  const Job& oldest() const { return (*jobs_)[oldest_]; }

  /// The job to be started next, to give it its input. @pre `!full()`.
  Job& vacant() { return (*jobs_)[(oldest_ + running_) % jobs_->size()]; }

  /// Has some thread call `vacant().run()`.
  void start() {
    workers_.submit([&job = vacant()] { job.run(); });
    ++running_;
  }

  /// Waits for the oldest job, and throws what it threw. It may be the next `vacant()`. @pre `!empty()`.
  Job& finish() {
    Job& job = (*jobs_)[std::exchange(oldest_, (oldest_ + 1) % jobs_->size())];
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

  ProcessBound<std::deque<Job>> jobs_{new std::deque<Job>};  // A fork may come in the middle of one.
  std::size_t oldest_ = 0;
  std::size_t running_ = 0;
  Workers workers_;  // Last, so that it ends before the jobs that it runs.
};

}  // namespace colwire
