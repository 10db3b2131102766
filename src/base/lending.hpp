#pragma once

#include <string_view>

#include "base/fail.hpp"

namespace colwire {

/// A decoder borrows each chunk until its `next` returns nothing. Refuses a `call` that comes before that.
inline void require_used_up(std::string_view unread, std::string_view call) {
  if (!unread.empty()) fail(ErrorCode::invalid_argument, "{}() was called before next() had used up the bytes", call);
}

}  // namespace colwire
