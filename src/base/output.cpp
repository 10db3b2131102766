#include "base/output.hpp"

#include <utility>

namespace colwire {

void Output::drain() {
  if (lent_.empty()) {
    if (!pending_.empty()) sink_->write(pending_.view());
    return pending_.clear();
  }
  std::vector<std::string_view> pieces;
  std::size_t passed = 0;
  const auto add_pending = [&](std::size_t end) {
    if (end != passed) pieces.push_back(pending_.view().substr(passed, end - passed));
    passed = end;
  };
  for (const Lent& lent : std::exchange(lent_, {})) {  // Even if the sink throws, none is looked at again.
    add_pending(lent.place);
    pieces.push_back(lent.bytes);
  }
  add_pending(pending_.size());
  sink_->write_pieces(pieces);
  pending_.clear();
}

}  // namespace colwire
