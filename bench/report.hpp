#pragma once

#include <span>
#include <string>

#include "row.hpp"

namespace colwire::bench {

struct Measured {
  Row row;
  Result result;

  /// Judged to the two decimals that are shown. @pre The row has a target, and something to compare with.
  bool met() const;
};

/// Not against colwire itself, with other threads or sizes.
bool is_against_peers(const Row& row);

/// Every side of one row, for the terminal.
std::string describe(const Measured& measured);

/// The hardware and the tables, in Markdown.
std::string report(std::span<const Measured> all);

/// Each speed that has a target, as a bar in SVG.
std::string chart(std::span<const Measured> all);

}  // namespace colwire::bench
