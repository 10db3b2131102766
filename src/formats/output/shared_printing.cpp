#include "formats/output/shared_printing.hpp"

#include <algorithm>

namespace colwire::formats {
namespace {

/// The text that a slice is to have: enough to pay for making its printers.
constexpr std::size_t slice_bytes = std::size_t{1536} << 10;
constexpr std::size_t most_slice_bytes = 2 * slice_bytes;

}  // namespace

void SharedPrinting::Job::run() {
  text.clear();
  printer.emplace(block->slice(first, rows), *shape, first != 0, max_bytes);
  printer->print(text, most_slice_bytes);
  if (printer->done()) printer.reset();
}

void SharedPrinting::print(const Block& block, const RowShape& shape, Output& out) try {
  for (std::size_t first = 0; first < block.rows();) {
    if (jobs_.full()) write_oldest(out);
    // Slices shrink towards the block's end, so that the threads reach it together.
    const std::size_t left = block.rows() - first;
    const std::size_t rows =
        std::min({slice_rows_, std::max({left / threads_, slice_rows_ / 4, fewest_rows / 2}), left});
    Job& job = jobs_.vacant();
    job.block = &block;
    job.shape = &shape;
    job.first = std::exchange(first, first + rows);
    job.rows = rows;
    jobs_.start();
  }
  while (!jobs_.empty()) write_oldest(out);
} catch (...) {
  jobs_.abandon();
  throw;
}

void SharedPrinting::write_oldest(Output& out) {
  Job& job = jobs_.finish();
  std::size_t bytes = 0;
  while (true) {
    out.write(job.text.view());
    bytes += job.text.size();
    if (!job.printer || job.printer->done()) break;
    job.text.clear();
    job.printer->print(job.text, slice_bytes);
  }
  job.printer.reset();
  slice_rows_ = std::max<std::size_t>(job.rows * slice_bytes / (bytes + 1), 1);
}

}  // namespace colwire::formats
