#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

// The child of a fork has a copy of every object, but only the thread that forked, and it shares each connection with
// its parent.

namespace colwire {

/// Remembers the process that made it.
class ProcessMark {
 public:
  ProcessMark();

  /// Whether this is a child of that process.
  bool is_inherited() const;

 private:
  std::uint64_t forks_;
};

template <typename T>
struct DeleteUnlessInherited {
  void operator()(T* object) const {
    if (!mark.is_inherited()) delete object;
  }
  ProcessMark mark;
};

/// Owns what a child must not even destroy, because that would wait for a thread or write to a connection.
template <typename T>
using ProcessBound = std::unique_ptr<T, DeleteUnlessInherited<T>>;

template <typename T>
bool is_inherited(const ProcessBound<T>& object) {
  return object.get_deleter().mark.is_inherited();
}

/// A mutex that a child finds unlocked, because a fork waits for it. While one is held, no other may be made, locked or
/// destroyed.
class ForkSafeMutex {
 public:
  ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
  ~ForkSafeMutex();

  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace colwire
