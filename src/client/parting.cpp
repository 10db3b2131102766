#include "client/parting.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>
#include <utility>
#include <vector>

namespace colwire::client {
namespace {

struct Parting {
  Parting(std::unique_ptr<Pool::Lease> held, const Job& job)
      : lease(std::move(held)), task(lease->give_back(job, watch)) {}

  std::unique_ptr<Pool::Lease> lease;
  Watch watch;
  Task<> task;
};

using Partings = std::vector<ProcessBound<Parting>>;

class Background {
 public:
  static Background& of_process() {
    static Background* const background = [] {
      std::atexit([] { of_process().join(); });
      return new Background;  // Never destroyed: a static result may outlive any other static.
    }();
    return *background;
  }

  void add(ProcessBound<Parting> parting) {
    ProcessBound<Worker> ended;  // Its thread is joined once the lock is released.
    const std::scoped_lock lock(mutex_);
    if (!worker_ || is_inherited(worker_) || worker_->has_ended) {
      ended = std::exchange(worker_, ProcessBound<Worker>(new Worker(*this)));
    }
    worker_->added.push_back(std::move(parting));
    worker_->bell.ring();
  }

 private:
  struct Worker {
    explicit Worker(Background& owner) : thread([this, &owner] { owner.run(*this); }) {}

    net::Bell bell;
    Partings added;
    bool has_ended = false;
    std::jthread thread;
  };

  void join() {
    ProcessBound<Worker> last;
    const std::scoped_lock lock(mutex_);
    std::swap(last, worker_);
  }

  /// False if there is no more to do.
  bool take_added(Worker& worker, Partings& partings) {
    const std::scoped_lock lock(mutex_);
    worker.bell.silence();
    for (auto& parting : std::exchange(worker.added, {})) partings.push_back(std::move(parting));
    worker.has_ended = partings.empty();
    return !worker.has_ended;
  }

  void run(Worker& worker) {
    for (Partings partings; take_added(worker, partings);) {
      std::vector<pollfd> entries;
      Wait soonest{.until = Clock::time_point::max()};
      for (const auto& parting : partings) {
        const Wait& wanted = parting->watch.wanted();
        entries.push_back({wanted.descriptor, wanted.events, 0});
        soonest.until = std::min(soonest.until, wanted.until);
      }
      entries.push_back({worker.bell.descriptor(), POLLIN, 0});
      ::poll(entries.data(), entries.size(), soonest.milliseconds());
      for (std::size_t i = 0; i < partings.size(); ++i) {
        Watch& watch = partings[i]->watch;
        if (entries[i].revents != 0 || watch.wanted().until <= Clock::now()) watch.resume();
      }
      std::erase_if(partings, [](const auto& parting) { return parting->task.done(); });
    }
  }

  ForkSafeMutex mutex_;
  ProcessBound<Worker> worker_;
};

}  // namespace

void part(std::unique_ptr<Pool::Lease> lease, const Job& job, Waiter waiter) noexcept try {
  ProcessBound<Parting> parting(new Parting(std::move(lease), job));
  if (waiter == Waiter::background && !parting->task.done()) return Background::of_process().add(std::move(parting));
  for (; !parting->task.done(); parting->watch.resume()) parting->watch.block();
} catch (const std::exception&) {
  // With no memory or thread to stop the query, closing its connection must do.
}

}  // namespace colwire::client
