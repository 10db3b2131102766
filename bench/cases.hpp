#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dataset.hpp"

namespace colwire::bench {

/// One way through a whole dataset.
struct Case {
  std::string_view name;
  double (*seconds)(const Dataset& data);  ///< Makes one pass. Throws if its result is wrong.
};

/// A line of the summary: the best rate of some cases, by itself or over the best of some others.
struct Line {
  std::string_view label;
  std::vector<std::string_view> fastest_of;
  std::vector<std::string_view> over_fastest_of{};
};

std::span<const Case> cases();
std::vector<Line> summary();

}  // namespace colwire::bench
