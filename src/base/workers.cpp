#include "base/workers.hpp"

#include <colwire/limits.hpp>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <ctime>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "base/budget.hpp"
#include "base/fail.hpp"

namespace colwire {
namespace {

std::atomic<std::int64_t> nanoseconds_in_jobs = 0;
thread_local bool is_in_job = false;

std::int64_t nanoseconds_of_thread() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

std::exception_ptr run_job(const std::function<void()>& job) {
  Budget unlimited(UINT64_MAX);  // A job is charged the same on any thread: to a budget of its own, or to none.
  const Budget::Scope scope(unlimited);
  const bool is_nested = std::exchange(is_in_job, true);
  const std::int64_t start = nanoseconds_of_thread();
  std::exception_ptr error;
  try {
    job();
  } catch (...) {
    error = std::current_exception();
  }
  if (!is_nested) nanoseconds_in_jobs += nanoseconds_of_thread() - start;
  is_in_job = is_nested;
  return error;
}

}  // namespace

unsigned thread_count(unsigned option) {
  return std::clamp(option != 0 ? option : std::thread::hardware_concurrency(), 1U, max_threads);
}

double seconds_in_jobs() { return static_cast<double>(nanoseconds_in_jobs.load()) / 1e9; }

/// The executor's mutex guards all of it.
struct Workers::Queue {
  struct Entry {
    std::function<void()> job;
    std::uint64_t ticket = 0;  // Among the jobs of all queues, the lowest is taken first.
    std::exception_ptr error{};
    bool ended = false;
  };

  explicit Queue(std::size_t most) : most_helpers(most) {}

  bool has_work() const { return begun < entries.size(); }

  std::shared_ptr<Executor> executor;
  std::size_t most_helpers;
  std::size_t helpers = 0;
  std::deque<Entry> entries;
  std::size_t begun = 0;
  std::condition_variable job_ended;
};

class Workers::Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  ~Executor() {
    {
      const Lock lock(mutex_);
      ending_ = true;
    }
    work_came_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
  }

  static std::shared_ptr<Executor> of_process() {
    struct Shared {
      ForkSafeMutex mutex;
      std::weak_ptr<Executor> executor;
      ProcessMark process;
    };
    static auto* const shared = new Shared;  // Never destroyed: a static reader may outlive any other static.
    const std::scoped_lock lock(shared->mutex);
    const bool is_forked = std::exchange(shared->process, {}).is_inherited();
    std::shared_ptr<Executor> executor = is_forked ? nullptr : shared->executor.lock();
    if (!executor) shared->executor = executor = std::make_shared<Executor>();
    return executor;
  }

  void submit(Queue& queue, std::function<void()> job) {
    Lock lock(mutex_);
    if (!queue.has_work()) with_work_.push_back(&queue);
    queue.entries.push_back({std::move(job), ++tickets_});
    if (queue.entries.size() - queue.begun > idle_helpers_ && helpers_.size() < queue.most_helpers) add_helper();
    lock.unlock();
    work_came_.notify_one();
  }

  void wait_for_oldest(Queue& queue) {
    Lock lock(mutex_);
    while (!queue.entries.front().ended) queue.has_work() ? run_next(queue, lock) : queue.job_ended.wait(lock);
    const Queue::Entry oldest = std::move(queue.entries.front());
    queue.entries.pop_front();
    --queue.begun;
    lock.unlock();
    if (oldest.error) std::rethrow_exception(oldest.error);
  }

  void abandon(Queue& queue) {
    Lock lock(mutex_);
    std::erase(with_work_, &queue);
    queue.entries.resize(queue.begun);
    queue.job_ended.wait(lock, [&] { return queue.helpers == 0; });
    queue.entries.clear();
    queue.begun = 0;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void add_helper() {
    try {
      if (!has_no_more_threads_) helpers_.emplace_back([this] { help(); });
    } catch (const std::system_error&) {
      has_no_more_threads_ = true;  // The work gets done without.
    }
  }

  Queue* longest_waiting() const {
    Queue* found = nullptr;
    for (Queue* queue : with_work_) {
      if (queue->helpers == queue->most_helpers) continue;
      if (found == nullptr || queue->entries[queue->begun].ticket < found->entries[found->begun].ticket) found = queue;
    }
    return found;
  }

  void help() {
    Lock lock(mutex_);
    while (!ending_) {
      if (Queue* const queue = longest_waiting()) {
        ++queue->helpers;
        run_next(*queue, lock);
        --queue->helpers;
        queue->job_ended.notify_one();
      } else {
        ++idle_helpers_;
        work_came_.wait(lock);
        --idle_helpers_;
      }
    }
  }

  void run_next(Queue& queue, Lock& lock) {
    Queue::Entry& entry = queue.entries[queue.begun++];  // A deque's elements stay where they are.
    if (!queue.has_work()) std::erase(with_work_, &queue);
    lock.unlock();
    entry.error = run_job(entry.job);
    lock.lock();
    entry.ended = true;
  }

  std::mutex mutex_;
  std::condition_variable work_came_;
  std::vector<std::thread> helpers_;
  std::vector<Queue*> with_work_;
  std::uint64_t tickets_ = 0;
  std::size_t idle_helpers_ = 0;
  bool has_no_more_threads_ = false;
  bool ending_ = false;
};

Workers::Workers(unsigned threads) : queue_(new Queue(threads - 1)) { queue_->executor = Executor::of_process(); }
Workers::~Workers() { abandon(); }

// After a fork, an empty queue can go on with the child's executor. Jobs that other threads had in hand are lost.
Workers::Queue& Workers::queue() {
  if (!is_inherited(queue_)) return *queue_;
  if (!queue_->entries.empty()) fail(ErrorCode::invalid_argument, "the threads of this stream were lost in a fork");
  Workers fresh(static_cast<unsigned>(queue_->most_helpers) + 1);
  std::swap(queue_, fresh.queue_);
  return *queue_;
}

void Workers::submit(std::function<void()> job) {
  Queue& own = queue();
  own.executor->submit(own, std::move(job));
}

void Workers::wait_for_oldest() {
  Queue& own = queue();
  own.executor->wait_for_oldest(own);
}

void Workers::abandon() noexcept {
  if (!is_inherited(queue_)) queue_->executor->abandon(*queue_);
}

void for_each_column(std::size_t columns, std::size_t rows, unsigned threads,
                     const std::function<void(std::size_t)>& work) {
  constexpr std::size_t fewest_rows = 4096;
  if (columns == 1 || rows < fewest_rows || thread_count(threads) == 1) {
    for (std::size_t i = 0; i < columns; ++i) work(i);
    return;
  }
  Workers workers(thread_count(threads));
  for (std::size_t i = 0; i < columns; ++i) workers.submit([&work, i] { work(i); });
  for (std::size_t i = 0; i < columns; ++i) workers.wait_for_oldest();
}

}  // namespace colwire
