#include "base/waiting.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>

namespace colwire {
namespace {

constexpr int milliseconds_between_checks = 50;

std::atomic<void (*)()> wait_check = nullptr;

}  // namespace

void set_wait_check(void (*check)()) { wait_check = check; }

void wait_with_checks(int descriptor, short events) {
  const auto check = wait_check.load();
  if (check == nullptr) return;
  for (pollfd entry{descriptor, events, 0};; check()) {
    const int ready = ::poll(&entry, 1, milliseconds_between_checks);
    if (ready > 0 || (ready < 0 && errno != EINTR)) return;
  }
}

int open_with_checks(const char* path, int flags) {
  const auto check = wait_check.load();
  struct stat status {};
  if (check == nullptr || ::stat(path, &status) != 0 || !S_ISFIFO(status.st_mode)) return ::open(path, flags, 0666);
  // A writer is refused until there is a reader. A reader is let in, and its first wait lasts until there is a writer.
  for (;; check()) {
    const int descriptor = ::open(path, flags | O_NONBLOCK, 0666);
    if (descriptor >= 0) ::fcntl(descriptor, F_SETFL, ::fcntl(descriptor, F_GETFL) & ~O_NONBLOCK);
    if (descriptor >= 0 || errno != ENXIO) return descriptor;
    ::poll(nullptr, 0, milliseconds_between_checks);
  }
}

}  // namespace colwire
