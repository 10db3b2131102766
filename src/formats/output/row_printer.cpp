#include "formats/output/row_printer.hpp"

#include <colwire/error.hpp>

#include <algorithm>

#include "base/output.hpp"

namespace colwire::formats {

std::vector<std::string> RowShape::separated(std::size_t columns, const std::string& open,
                                             const std::string& separator) {
  std::vector<std::string> before(columns, separator);
  if (columns != 0) before.front() = open;
  return before;
}

print::PrinterPtr guarded_printer(const Block& block, std::size_t index, const PrinterMaker& make, Budget& budget) {
  const auto guarded = [&budget, name = block.schema()[index].name](const auto& work) {
    try {
      const Budget::Scope scope(budget);
      return work();
    } catch (const Error& error) {
      throw error.within({.column = name});
    }
  };
  return print::printer_from(
      [guarded, printer = guarded([&] { return make(block.column(index)); })](
          print::TextStore&, std::size_t, std::size_t rows) { return guarded([&] { return printer->next(rows); }); });
}

RowPrinter::RowPrinter(const Block& block, const RowShape& shape, bool follows_rows, std::uint64_t max_bytes)
    : budget_(max_bytes),
      between_rows_(shape.between_rows),
      follows_rows_(follows_rows),
      unloaded_(block.rows()),
      most_batch_bytes_(std::max(Output::batch_bytes, shape.before.size() * batch_bytes_per_column)) {
  for (std::size_t i = 0; i < shape.before.size(); ++i) {
    joiner_.add(shape.before[i], guarded_printer(block, i, shape.printer, budget_));
  }
  joiner_.end_with(shape.end, shape.between_rows);
}

void RowPrinter::print(Buffer& text, std::size_t size) {
  while (!done() && text.size() < size) {
    if (row_ == loaded_) load_batch();
    const std::size_t start = text.size();
    if (std::exchange(follows_rows_, true)) text.append(between_rows_);
    row_ = joiner_.append(row_, std::max(size, text.size() + 1), text);
    bytes_ += text.size() - start;
  }
}

// Batches start small and grow while their text fits in the cache, so long rows do not pile up.
void RowPrinter::load_batch() {
  const std::size_t wanted = bytes_ < most_batch_bytes_ / 2 ? 2 * loaded_
                             : bytes_ > most_batch_bytes_   ? loaded_ / 2
                                                            : loaded_;
  loaded_ = std::min(std::clamp(wanted, fewest_rows, print::batch_rows), unloaded_);
  unloaded_ -= loaded_;
  row_ = bytes_ = 0;
  const Budget::Scope scope(budget_);
  joiner_.load(loaded_);
}

}  // namespace colwire::formats
