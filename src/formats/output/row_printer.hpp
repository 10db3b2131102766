#pragma once

#include <colwire/block.hpp>

#include <memory>
#include <string>
#include <vector>

#include "base/budget.hpp"
#include "print/joiner.hpp"

namespace colwire::formats {

using print::PrinterMaker;

/// The fixed text of a row, and how its values are printed.
struct RowShape {
  std::vector<std::string> before;  ///< For each column.
  std::string end;
  PrinterMaker printer;  ///< May be called from several threads at once.
  std::string between_rows{};

  /// For `columns` values that follow `open` and have `separator` between them.
  static std::vector<std::string> separated(std::size_t columns, const std::string& open, const std::string& separator);
};

/// The printer that `make` gives for a column of the block, held to `budget` and naming the column in its errors.
print::PrinterPtr guarded_printer(const Block& block, std::size_t index, const PrinterMaker& make, Budget& budget);

/// Prints the rows of one block, as many at a time as are asked for.
class RowPrinter {
 public:
  /// `follows_rows` says that the first row, too, has `shape.between_rows` before it.
  RowPrinter(const Block& block, const RowShape& shape, bool follows_rows, std::uint64_t max_bytes);
  RowPrinter(const RowPrinter&) = delete;
  RowPrinter& operator=(const RowPrinter&) = delete;

  bool done() const { return row_ == loaded_ && unloaded_ == 0; }

  /// Appends whole rows until `text` has at least `size` bytes, or there are no more.
  void print(Buffer& text, std::size_t size);

 private:
  static constexpr std::size_t fewest_rows = 8;
  static constexpr std::size_t batch_bytes_per_column = 8192;  // Enough to pay for calling its printer.

  void load_batch();

  Budget budget_;
  print::Joiner joiner_;
  std::string between_rows_;
  bool follows_rows_;
  std::size_t unloaded_;
  std::size_t most_batch_bytes_;

  // Of the current batch.
  std::size_t loaded_ = 0;
  std::size_t row_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace colwire::formats
