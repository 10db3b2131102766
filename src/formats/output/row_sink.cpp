#include "formats/output/row_sink.hpp"

#include <utility>

namespace colwire::formats {

RowSink::RowSink(std::unique_ptr<Sink> sink, Schema schema, OutputOptions options)
    : sink_(std::move(sink)),
      schema_(std::move(schema)),
      options_(std::move(options)),
      timezone_(TimeZone::load_or_local(options_.timezone)),
      out_(*sink_),
      budget_(options_.limits.max_block_bytes) {
  const unsigned threads = thread_count(options_.threads);
  if (threads > 1) shared_.emplace(threads, options_.limits.max_block_bytes);
}

void RowSink::write(const Block& block) {
  reach(Stage::rows);
  if (block.rows() != 0) on_rows(block);
  rows_written_ += block.rows();
  out_.drain();
}

void RowSink::write_totals(const Block& totals) {
  reach(Stage::after_rows);
  if (totals.rows() != 0) on_totals(totals);
  out_.drain();
}

void RowSink::write_extremes(const Block& extremes) {
  reach(Stage::after_rows);
  if (extremes.rows() != 0) on_extremes(extremes);
  out_.drain();
}

void RowSink::finish() {
  reach(Stage::after_rows);
  on_end();
  out_.drain();
  sink_->finish();
}

void RowSink::reach(Stage stage) {
  const Stage before = std::exchange(stage_, stage);
  if (before == Stage::unstarted) on_start();
  if (before != stage && stage == Stage::after_rows) on_rows_end();
}

void RowSink::enter(Part part) {
  if (std::exchange(part_, part) == part || !options_.on_part) return;
  out_.drain();
  options_.on_part(part);
}

print::Options RowSink::print_options(print::Style style) const {
  return {.style = style,
          .timezone = timezone_,
          .csv_delimiter = options_.csv_delimiter,
          .defuse_formulas = options_.defuse_formulas};
}

print::PrinterPtr RowSink::named_printer(const Block& block, std::size_t index, const PrinterMaker& make) {
  if (index == 0) budget_.reset();
  return guarded_printer(block, index, make, budget_);
}

void RowSink::put_rows(const Block& block, const RowShape& shape) {
  if (shared_ && block.rows() >= SharedPrinting::fewest_rows) return shared_->print(block, shape, out_);
  RowPrinter rows(block, shape, false, options_.limits.max_block_bytes);
  while (!rows.done()) rows.print(out_.pending(), Output::batch_bytes);
}

}  // namespace colwire::formats
