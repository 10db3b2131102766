#include "base/input_run.hpp"

#include <cstring>
#include <utility>

#include "base/budget.hpp"
#include "base/slabs.hpp"

namespace colwire {

void InputRun::take(std::uint64_t most) {
  const std::string_view piece = in_->take(most);
  if (!copy_) {
    const Owner& owner = in_->owner();
    if (lent_.empty() && owner && is_worth_keeping(owner, likely_size_)) {
      owner_ = owner;
      lent_ = piece.substr(0, 0);
    }
    if (owner_ && owner_ == owner && piece.data() == lent_.data() + lent_.size()) {
      Budget::charge(piece.size());
      lent_ = {lent_.data(), lent_.size() + piece.size()};
      return;
    }
    start_copying();
  }
  if (piece.data() != copy_->end()) {
    std::memmove(copy_->extend(piece.size()), piece.data(), piece.size());  // After `replace_end` they may overlap.
    return;
  }
  copy_->commit(copy_->end() + piece.size());
  in_->keep_room_of(copy_);
}

void InputRun::replace_end(std::size_t kept, std::string_view bytes) {
  if (!copy_) start_copying();
  copy_->truncate(kept);
  copy_->append(bytes);
}

SharedBuffer InputRun::finish() {
  const bool is_padded = in_->available().size() >= buffer_padding;
  if (!copy_ && owner_ && is_padded && is_worth_keeping(owner_, lent_.size())) return Buffer::borrow(lent_, owner_);
  reserved_ = 0;
  if (!copy_) start_copying();
  return std::move(copy_);
}

void InputRun::start_copying() {
  Budget::refund(lent_.size());
  copy_ = std::make_shared<Buffer>();
  if (reserved_ > lent_.size()) copy_->room(reserved_);
  copy_->append(std::exchange(lent_, {}));
  owner_.reset();
}

}  // namespace colwire
