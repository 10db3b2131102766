#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace colwire::bench {

/// Starts a program with `descriptor` for its input and output.
pid_t spawn(std::vector<std::string>& command, int descriptor, int for_errors);

/// Another process of ours, mostly around a peer. For each line on its input it makes one pass, which it measures
/// itself, and prints one line. It ends when its input does.
///
///     request   OPERATION, VARIANT, a file or address, and each column's name and type, all between tabs
///     reply     COST CHECKSUM, or: unable REASON
///
/// The operations are `decode` with the consumer, `encode`, whose checksum
/// is that of its output, `select` from a server, and `parse`, whose checksum is the number of rows.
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
