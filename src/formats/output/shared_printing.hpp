#pragma once

#include <optional>

#include "base/output.hpp"
#include "base/workers.hpp"
#include "formats/output/row_printer.hpp"

namespace colwire::formats {

/// Prints a block as slices on several threads, and writes their text in order.
class SharedPrinting {
 public:
  /// Sharing out fewer rows costs more than it gains.
  static constexpr std::size_t fewest_rows = 512;

  SharedPrinting(unsigned threads, std::uint64_t max_bytes) : threads_(threads), jobs_(threads, max_bytes) {}

  /// No thread is still at work when this returns or throws.
  void print(const Block& block, const RowShape& shape, Output& out);

 private:
  struct Job {
    explicit Job(std::uint64_t limit) : max_bytes(limit) {}
    void run();

    std::uint64_t max_bytes;
    const Block* block = nullptr;
    const RowShape* shape = nullptr;
    std::size_t first = 0;
    std::size_t rows = 0;

    std::optional<RowPrinter> printer;  // It has rows left if their text was far longer than expected.
    Buffer text;
  };

  void write_oldest(Output& out);

  unsigned threads_;
  std::size_t slice_rows_ = fewest_rows / 2;  // Learnt from the slices before.
  Pipeline<Job> jobs_;
};

}  // namespace colwire::formats
