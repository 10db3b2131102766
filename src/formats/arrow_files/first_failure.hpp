#pragma once

#include <exception>
#include <mutex>
#include <string>
#include <utility>

#include "formats/arrow_files/library.hpp"

namespace colwire::formats {

/// When our source or sink throws, Arrow fails with words of its own. This gives the caller the cause instead.
class FirstFailure {
 public:
  void note(std::exception_ptr failure) {
    const std::scoped_lock lock(mutex_);
    if (!first_) first_ = std::move(failure);
  }

  /// Runs `call`, which goes into Arrow or comes out of it. `source` names the file in errors.
  template <typename Call>
  auto guard(const std::string& source, Call&& call) try {
    return call();
  } catch (...) {
    note(std::current_exception());
    try {
      std::rethrow_exception(first_);
    } catch (const ArrowFailure& failure) {
      throw Error(failure.code, failure.what(), {.source = source});
    }
  }

 private:
  std::mutex mutex_;
  std::exception_ptr first_;
};

}  // namespace colwire::formats
