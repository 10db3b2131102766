#pragma once

#include <colwire/error.hpp>
#include <colwire/stream.hpp>

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/descriptor.hpp"
#include "base/fail.hpp"
#include "base/waiting.hpp"

namespace colwire {

/// An open file, and the name that its errors carry.
class File {
 public:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
    if (descriptor < 0) fail_to("open");
  }

  int descriptor() const { return descriptor_.get(); }
  const std::string& name() const { return name_; }

  /// Repeats a system call that a signal interrupted, and throws if it fails.
  template <typename Call>
  auto must(std::string_view action, Call call) const {
    auto result = call();
    while (result < 0 && errno == EINTR) result = call();
    if (result < 0) fail_to(action);
    return result;
  }

  /// The same for a read or a write, which may have to wait for `events` of `poll`.
  template <typename Call>
  auto must(std::string_view action, short events, Call call) const {
    return must(action, [&] { return wait_with_checks(descriptor(), events), call(); });
  }

  struct stat status() const {
    struct stat found {};
    must("read", [&] { return ::fstat(descriptor(), &found); });
    return found;
  }

 private:
  [[noreturn]] void fail_to(std::string_view action) const {
    // Where the process would get SIGBUS for bytes that are gone, a system call gets this error.
    const int number = errno;
    const std::string reason =
        number == EFAULT ? "a mapped input file was cut while it was read" : std::generic_category().message(number);
    throw Error(ErrorCode::io, fmt::format("cannot {}: {}", action, reason), {.source = name_})
        .with(number == ENOENT ? detail::Cause::missing_file : detail::Cause::other);
  }

  Descriptor descriptor_;
  std::string name_;
};

inline File open_file(const std::filesystem::path& path, int flags, std::string name) {
  const int descriptor = open_with_checks(path.c_str(), flags | O_CLOEXEC);
  return {descriptor, std::move(name)};
}

/// The open descriptor that an output's path stands for, as `-`, `/dev/stdout` and `/dev/fd/3` do.
std::optional<int> descriptor_named(const std::filesystem::path& output);

/// The bytes of `file`, as they are.
std::unique_ptr<Source> source_of(File file);

}  // namespace colwire
