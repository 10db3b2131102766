#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diff/encoding.hpp"

namespace colwire::diffing {

/// A row that the other side lacks, or one of each side with the same key.
struct RowDifference {
  struct Row {
    std::uint64_t number;
    std::string bytes;
  };
  Both<std::optional<Row>> rows;
};

struct Comparison {
  std::uint64_t changed = 0;  ///< Pairs of rows that have only their key in common.
  Both<std::uint64_t> unmatched{};
  std::vector<RowDifference> first_differences;  ///< At most one for each key, in the order of the inputs.
};

/// Reads both sides to their ends. Each row is matched with at most one that has the same bytes.
Comparison compare_rows(Both<RowEncoder>& sides, const DiffOptions& options);

}  // namespace colwire::diffing
