#pragma once

#include <cstddef>

#pragma GCC visibility push(default)
namespace colwire::detail {

class Slot;

/// Where a `Buffer` keeps its bytes. It stands here so that typed appends can write them without a call.
class Extent {
 protected:
  friend class Slot;
  explicit Extent(char* data) : data_(data) {}

  char* data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace colwire::detail
#pragma GCC visibility pop
