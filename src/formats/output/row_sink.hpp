#pragma once

#include <colwire/formats.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/budget.hpp"
#include "base/output.hpp"
#include "formats/format_table.hpp"
#include "formats/output/row_printer.hpp"
#include "formats/output/shared_printing.hpp"

namespace colwire::formats {

/// What all formats with rows share: the sink, the order of the parts, and who prints a block.
class RowSink : public BlockSink {
 public:
  RowSink(std::unique_ptr<Sink> sink, Schema schema, OutputOptions options);

  void write(const Block& block) final;
  void write_totals(const Block& totals) final;
  void write_extremes(const Block& extremes) final;
  void finish() final;

 protected:
  // In the order of the output. `on_rows` is not called for a block with no rows, nor are the two after it.
  virtual void on_start() {}
  virtual void on_rows(const Block& block) = 0;
  virtual void on_rows_end() {}
  virtual void on_totals(const Block& /*totals*/) {}
  virtual void on_extremes(const Block& /*extremes*/) {}
  virtual void on_end() {}

  const Schema& schema() const { return schema_; }
  const OutputOptions& options() const { return options_; }
  print::Options print_options(print::Style style) const;

  /// How many rows came before the current block.
  std::uint64_t rows_written() const { return rows_written_; }

  /// A `guarded_printer`. Those of one block are made in order, and share the memory limit.
  print::PrinterPtr named_printer(const Block& block, std::size_t index, const PrinterMaker& make);

  void enter(Part part);
  void put(std::string_view bytes) { out_.write(bytes); }
  void put_rows(const Block& block, const RowShape& shape);

 private:
  enum class Stage { unstarted, rows, after_rows };

  void reach(Stage stage);

  std::unique_ptr<Sink> sink_;
  Schema schema_;
  OutputOptions options_;
  TimeZone timezone_;
  PaddedString null_;
  Output out_;
  Budget budget_;
  std::optional<SharedPrinting> shared_;
  Stage stage_ = Stage::unstarted;
  Part part_ = Part::data;
  std::uint64_t rows_written_ = 0;
};

}  // namespace colwire::formats
