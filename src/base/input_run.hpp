#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>

#include "base/input.hpp"

namespace colwire {

/// Consecutive bytes of an `Input`, in one piece. They stay where they lie for as long as the chunks have one owner
/// and adjoin, and are copied otherwise. Either way they are charged to the budget.
class InputRun {
 public:
  /// `likely_size` decides whether borrowing is tried, and a copy starts with room for `reserved` bytes.
  InputRun(Input& in, std::uint64_t likely_size, std::uint64_t reserved)
      : in_(&in), likely_size_(likely_size), reserved_(reserved) {}

  std::size_t size() const { return copy_ ? copy_->size() : lent_.size(); }

  /// As `Input::more`. A copy offers room for up to `wanted` bytes, and the run will take at least `needed`.
  auto more(std::uint64_t needed, std::uint64_t wanted) {
    if (!copy_) return in_->more();
    return in_->more({copy_->end(), std::min<std::uint64_t>(wanted, copy_->capacity() - copy_->size())}, needed);
  }

  /// Adds up to `most` of the available bytes.
  void take(std::uint64_t most);

  /// Puts `bytes` in place of all that follows the first `kept`. @pre They are no longer than that.
  void replace_end(std::size_t kept, std::string_view bytes);

  SharedBuffer finish();

 private:
  void start_copying();

  Input* in_;
  std::uint64_t likely_size_;
  std::uint64_t reserved_;
  Owner owner_;
  std::string_view lent_;
  std::shared_ptr<Buffer> copy_;
};

}  // namespace colwire
