#pragma once

#include <string_view>
#include <vector>

#include "print/printer.hpp"
#include "simd/join.hpp"

namespace colwire::print {

/// Puts the texts of several columns side by side, with fixed text around them: a tuple, or a row of a format.
class Joiner {
 public:
  void add(std::string_view before, PrinterPtr column);

  /// Once, after the last `add`.
  void end_with(std::string_view end, std::string_view between_rows = {});

  /// Prints the next rows of each column.
  void load(std::size_t rows);

  /// Appends loaded rows from `first` on, until `out` holds `enough_bytes`. Returns the first row that it left.
  /// `between_rows` goes between those of one call.
  std::size_t append(std::size_t first, std::size_t enough_bytes, Buffer& out);

  /// Instead of `load` and `append`: the printer whose texts are the rows.
  PrinterPtr into_printer() &&;

 private:
  struct Part {
    PaddedString before;
    PrinterPtr column;
  };

  void group_parts();

  std::vector<Part> parts_;
  std::vector<simd::JoinColumn> columns_;  // One for each part.
  PaddedString end_;                       // And what goes between rows.
  std::size_t between_size_ = 0;
  std::size_t loaded_ = 0;
};

}  // namespace colwire::print
