#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/input/splitters.hpp"

namespace colwire::formats {

/// Tells the totals and extremes that end ClickHouse's CSV and TSV from rows after a stray empty line. They have a
/// shape: after the first empty line, one row, two rows, or both with an empty line between, and then the end. They
/// also have content: the keys of totals are zero, and extremes have the first row between them.
class SummaryRows {
 public:
  enum class Verdict { data, summary, needs_more_text };

  bool has_first_row() const { return !first_.empty(); }
  void set_first_row(const Row& row, Family family);

  /// `text` follows the first empty line. `last` says that no more will come.
  Verdict judge(Splitter& splitter, std::string_view text, bool last) const;

 private:
  bool are_extremes(const Row& least, const Row& greatest) const;

  std::vector<std::string> first_;
  bool csv_ = false;
};

}  // namespace colwire::formats
