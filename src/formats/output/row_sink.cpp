#include "formats/output/row_sink.hpp"

#include <colwire/error.hpp>

#include <algorithm>

#include "print/joiner.hpp"

namespace colwire::formats {

std::vector<std::string> RowShape::separated(std::size_t columns, const std::string& open,
                                             const std::string& separator) {
  std::vector<std::string> before(columns, separator);
  if (columns != 0) before.front() = open;
  return before;
}

RowSink::RowSink(std::unique_ptr<Sink> sink, Schema schema, OutputOptions options)
    : sink_(std::move(sink)),
      schema_(std::move(schema)),
      options_(std::move(options)),
      timezone_(TimeZone::load_or_local(options_.timezone)),
      out_(*sink_),
      budget_(options_.limits.max_block_bytes) {}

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

print::PrinterPtr RowSink::named_printer(const Block& block, std::size_t index,
                                         const std::function<print::PrinterPtr(const Column&)>& make) {
  if (index == 0) budget_.reset();
  const auto guarded = [this, index](const auto& work) {
    try {
      const Budget::Scope scope(budget_);
      return work();
    } catch (const Error& error) {
      throw error.within({.column = schema_[index].name});
    }
  };
  return print::printer_from(
      [guarded, printer = guarded([&] { return make(block.column(index)); })](
          print::TextStore&, std::size_t, std::size_t rows) { return guarded([&] { return printer->next(rows); }); });
}

void RowSink::put_rows(const Block& block, const RowShape& shape) {
  print::Joiner joiner;
  for (std::size_t i = 0; i < shape.before.size(); ++i)
    joiner.add(shape.before[i], named_printer(block, i, shape.printer));
  joiner.end_with(shape.end);

  // Batches start small and grow while their text fits in the cache, so long rows do not pile up.
  constexpr std::size_t fewest_rows = 8;
  std::size_t batch = fewest_rows;
  for (std::size_t done = 0; done < block.rows();) {
    const std::size_t rows = std::min(batch, block.rows() - done);
    joiner.load(rows);
    std::size_t bytes = 0;
    for (std::size_t row = 0; row < rows;) {
      TextAppender out(out_.pending());
      const std::size_t start = out.size();
      for (; row < rows && out.size() < Output::batch_bytes; ++row) {
        if (!shape.between_rows.empty() && done + row != 0) out.append(shape.between_rows);
        joiner.append(row, out);
      }
      out.commit();
      bytes += out.size() - start;
    }
    done += rows;
    batch = bytes < Output::batch_bytes / 2 ? std::min(2 * batch, print::batch_rows)
            : bytes > Output::batch_bytes   ? std::max(batch / 2, fewest_rows)
                                            : batch;
  }
}

}  // namespace colwire::formats
