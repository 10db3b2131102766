#include "formats/output/row_sink.hpp"

#include <utility>

namespace colwire::formats {
namespace {

print::Times times_of(TimeStyle style) {
  switch (style) {
    case TimeStyle::iso: return print::Times::iso;
    case TimeStyle::unix_timestamp: return print::Times::unix_timestamp;
    case TimeStyle::simple: break;
  }
  return print::Times::simple;
}

}  // namespace

RowSink::RowSink(std::unique_ptr<Sink> sink, Schema schema, OutputOptions options)
    : sink_(std::move(sink)),
      schema_(std::move(schema)),
      options_(std::move(options)),
      timezone_(TimeZone::load_or_local(options_.timezone)),
      null_(options_.null.value_or("")),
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
  const bool is_table = style == print::Style::escaped || style == print::Style::raw || style == print::Style::csv;
  return {.style = style,
          .timezone = timezone_,
          .csv_delimiter = options_.csv_delimiter,
          .defuse_formulas = options_.defuse_formulas,
          .quote_denormals = options_.quote_denormals,
          .quote_64bit_integers = options_.quote_64bit_integers,
          .quote_64bit_floats = options_.quote_64bit_floats,
          .quote_decimals = options_.quote_decimals,
          .times = times_of(options_.time_style),
          .null = options_.null && is_table ? std::optional(null_.view()) : std::nullopt};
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
