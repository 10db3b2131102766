#include "base/fork.hpp"

#include <pthread.h>

#include <set>

namespace colwire {
namespace {

class Forks {
 public:
  static Forks& of_process() {
    static auto* const forks = new Forks;  // Never destroyed: a static client may outlive any other static.
    return *forks;
  }

  std::uint64_t count() const { return count_; }

  void add(ForkSafeMutex& mutex) {
    const std::scoped_lock lock(mutex_);
    awaited_.insert(&mutex);
  }

  void remove(ForkSafeMutex& mutex) {
    const std::scoped_lock lock(mutex_);
    awaited_.erase(&mutex);
  }

 private:
  Forks() {
    const auto in_child = [] {
      ++of_process().count_;
      of_process().unlock_all();
    };
    ::pthread_atfork([] { of_process().lock_all(); }, [] { of_process().unlock_all(); }, in_child);
  }

  void lock_all() {
    mutex_.lock();
    for (ForkSafeMutex* const mutex : awaited_) mutex->lock();
  }

  void unlock_all() {
    for (ForkSafeMutex* const mutex : awaited_) mutex->unlock();
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::set<ForkSafeMutex*> awaited_;
  std::uint64_t count_ = 0;  // It changes only while a child has one thread.
};

}  // namespace

ProcessMark::ProcessMark() : forks_(Forks::of_process().count()) {}
bool ProcessMark::is_inherited() const { return forks_ != Forks::of_process().count(); }

ForkSafeMutex::ForkSafeMutex() { Forks::of_process().add(*this); }
ForkSafeMutex::~ForkSafeMutex() { Forks::of_process().remove(*this); }

}  // namespace colwire
