#include "serve.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

namespace colwire::cli {
namespace {

// Each stream takes several descriptors, and the usual soft limit of 1024 is there only for programs that use select.
void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// glibc raises this threshold as large blocks are freed, and its heaps then keep the memory of a past peak.
void return_large_blocks() {
#ifdef M_MMAP_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 256 << 10);
#endif
}

// The first signal starts the drain. A second ends the process at once, as it would any other.
void stop_on_signal(std::stop_source stop) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);  // Every later thread inherits this.
  std::thread([signals, stop = std::move(stop)] {
    int signal = 0;
    sigwait(&signals, &signal);
    stop.request_stop();
    sigwait(&signals, &signal);
    std::_Exit(128 + signal);
  }).detach();
}

}  // namespace

ExitStatus serve(const gateway::Options& options) {
  std::signal(SIGPIPE, SIG_IGN);
  allow_many_descriptors();
  return_large_blocks();
  const std::stop_source stop;
  stop_on_signal(stop);
  gateway::serve(options, stop.get_token(), [](const std::string& url) { complain("listening on " + url); });
  return success;
}

}  // namespace colwire::cli
