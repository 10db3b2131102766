#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace colwire::bench {

/// Another process of ours, mostly around a peer. For each line on its input it makes one pass, which it measures
/// itself, and prints one line. It ends when its input does.
///
///     request   OPERATION, VARIANT, a file or address, and each column's name and type, all between tabs
///     reply     COST CHECKSUM, or: unable REASON
///
/// The operations are `decode` with the consumer, `read` without it and with no checksum, `encode`, whose checksum
/// is that of its output, and `select` from a server.
class Driver {
 public:
  struct Reply {
    double cost;
    std::uint64_t checksum;
  };

  explicit Driver(std::vector<std::string> command);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  /// Throws `Unable` if the peer is.
  Reply ask(const std::string& request);

 private:
  std::string name_;
  pid_t process_ = 0;
  std::FILE* channel_ = nullptr;
};

}  // namespace colwire::bench
