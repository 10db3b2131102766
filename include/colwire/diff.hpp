#pragma once

#include <colwire/io.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace colwire {

struct DiffOptions {
  /// Two rows that are alike only in these columns count as one that changed.
  std::vector<std::string> key{};

  /// The columns to compare. Empty means all.
  std::vector<std::string> columns{};

  /// Columns of different types are equal if their values are.
  bool ignore_types = false;

  /// Is given a line for people about each column that differs, and at the end about the first `max_shown_rows` rows.
  std::function<void(const std::string& line)> on_difference{};
  std::uint64_t max_shown_rows = 10;

  /// Memory for the rows that are out of order. The rest go to files in `$TMPDIR`.
  std::uint64_t max_sort_bytes = std::uint64_t{128} << 20;

  /// For times whose type has no zone. Empty means this machine's.
  std::string timezone{};

  Limits limits{};
};

/// How two tables, A and B, compare.
struct Diff {
  std::size_t shared_columns = 0;     ///< Those whose values were compared.
  std::size_t differing_columns = 0;  ///< Those that one side lacks, or has in another type.

  std::uint64_t rows_in_a = 0;
  std::uint64_t rows_in_b = 0;
  std::uint64_t changed = 0;  ///< Pairs of rows that have only their key in common.
  std::uint64_t only_in_a = 0;
  std::uint64_t only_in_b = 0;

  /// In the shared columns, of which there may be none.
  bool has_equal_rows() const { return changed == 0 && only_in_a == 0 && only_in_b == 0; }
  bool is_equal() const { return has_equal_rows() && differing_columns == 0; }
};

/// Reads both to their ends, and compares columns by name and rows in any order. Each row matches at most one.
Diff diff(Reader& a, Reader& b, const DiffOptions& options = {});

}  // namespace colwire
#pragma GCC visibility pop
