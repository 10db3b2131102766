#include "base/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace colwire {

unsigned thread_count(unsigned option) {
  return std::clamp(option != 0 ? option : std::thread::hardware_concurrency(), 1U, most_threads);
}

class Workers::Impl {
 public:
  explicit Impl(unsigned threads) : most_helpers_(threads - 1) {}
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    {
      const Lock lock(mutex_);
      ending_ = true;
    }
    work_came_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
  }

  void submit(std::function<void()> job) {
    Lock lock(mutex_);
    entries_.push_back({std::move(job)});
    const bool needs_helper = entries_.size() - begun_ > idle_helpers_;
    lock.unlock();
    if (needs_helper && helpers_.size() < most_helpers_) add_helper();
    work_came_.notify_one();
  }

  void wait_for_oldest() {
    Lock lock(mutex_);
    while (!entries_.front().ended) has_work() ? run_next(lock) : job_ended_.wait(lock);
    const std::exception_ptr error = entries_.front().error;
    entries_.pop_front();
    --begun_;
    if (error) std::rethrow_exception(error);
  }

  void abandon() {
    Lock lock(mutex_);
    entries_.resize(begun_);
    job_ended_.wait(lock, [this] { return std::ranges::all_of(entries_, &Entry::ended); });
    entries_.clear();
    begun_ = 0;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Entry {
    std::function<void()> job;
    std::exception_ptr error{};
    bool ended = false;
  };

  bool has_work() const { return begun_ < entries_.size(); }

  void add_helper() {
    try {
      helpers_.emplace_back([this] { help(); });
    } catch (const std::system_error&) {
      most_helpers_ = helpers_.size();  // The system has no more to give, and the work gets done without.
    }
  }

  void help() {
    Lock lock(mutex_);
    while (true) {
      ++idle_helpers_;
      work_came_.wait(lock, [this] { return ending_ || has_work(); });
      --idle_helpers_;
      if (ending_) return;
      run_next(lock);
      job_ended_.notify_one();
    }
  }

  void run_next(Lock& lock) {
    Entry& entry = entries_[begun_++];  // A deque's elements stay where they are.
    lock.unlock();
    try {
      entry.job();
    } catch (...) {
      entry.error = std::current_exception();
    }
    lock.lock();
    entry.ended = true;
  }

  std::size_t most_helpers_;
  std::vector<std::thread> helpers_;

  std::mutex mutex_;  // For all that follows.
  std::condition_variable work_came_;
  std::condition_variable job_ended_;
  std::deque<Entry> entries_;
  std::size_t begun_ = 0;
  std::size_t idle_helpers_ = 0;
  bool ending_ = false;
};

Workers::Workers(unsigned threads) : impl_(std::make_unique<Impl>(threads)) {}
Workers::~Workers() = default;

void Workers::submit(std::function<void()> job) { impl_->submit(std::move(job)); }
void Workers::wait_for_oldest() { impl_->wait_for_oldest(); }
void Workers::abandon() noexcept { impl_->abandon(); }

}  // namespace colwire
