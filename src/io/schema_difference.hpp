#pragma once

#include <colwire/schema.hpp>

#include <algorithm>
#include <string>

#include "base/fail.hpp"

namespace colwire {

/// The first place where two schemas differ, for a message. @pre They do.
inline std::string schema_difference(const Schema& expected, const Schema& found) {
  const auto [want, got] = std::ranges::mismatch(expected, found);
  if (want == expected.end() || got == found.end()) {
    return fmt::format("expected {} columns, found {}", expected.size(), found.size());
  }
  return fmt::format("expected column {} to be {}, found {}", want - expected.begin() + 1,
                     excerpt(want->name + ' ' + want->type.name()), excerpt(got->name + ' ' + got->type.name()));
}

}  // namespace colwire
