#include "base/waiting.hpp"

#include <poll.h>

#include <atomic>
#include <cerrno>

namespace colwire {
namespace {

std::atomic<void (*)()> wait_check = nullptr;

}  // namespace

void set_wait_check(void (*check)()) { wait_check = check; }

void wait_with_checks(int descriptor, short events) {
  const auto check = wait_check.load();
  if (check == nullptr) return;
  for (pollfd entry{descriptor, events, 0};; check()) {
    const int ready = ::poll(&entry, 1, 50);
    if (ready > 0 || (ready < 0 && errno != EINTR)) return;
  }
}

}  // namespace colwire
