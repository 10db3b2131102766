// Blocks into Parquet and Arrow files: in which types, and in which batches.

#include <algorithm>
#include <utility>
#include <vector>

#include "arrow/export.hpp"
#include "columns/concatenate.hpp"
#include "columns/holding.hpp"
#include "formats/arrow_files/file_writer.hpp"
#include "formats/format_table.hpp"

namespace colwire::formats {
namespace {

// Smaller blocks are joined, and larger ones are cut.
constexpr std::size_t least_written_bytes = std::size_t{1} << 20;
constexpr std::size_t most_written_bytes = std::size_t{32} << 20;
constexpr std::size_t most_written_rows = 65'536;

ArrowExportOptions mapping_for(const OutputOptions& options) {
  const Family family = options.format->family;
  return {.lossless = options.lossless.value_or(false),
          .binary_strings = options.binary_strings,
          .dictionaries = family == Family::arrow_stream,  // A file has one dictionary for all its batches.
          .timezone = options.timezone.empty() ? "UTC" : options.timezone,
          .threads = options.threads,
          .maps = family == Family::parquet || !options.lossless.has_value()};
}

arrow::Keeps keeps_for(const OutputOptions& options) {
  if (!options.lossless.has_value()) return arrow::Keeps::dynamic_types;
  return *options.lossless ? arrow::Keeps::everything : arrow::Keeps::declared_types;
}

class ArrowFileSink final : public BlockSink {
 public:
  ArrowFileSink(std::unique_ptr<Sink> sink, Schema schema, OutputOptions options)
      : sink_(std::move(sink)), schema_(std::move(schema)), options_(std::move(options)) {
    arrow_library();  // If it is missing, that is said before any work.
  }

  void write(const Block& block) override {
    start();
    if (block.rows() == 0) return;
    const std::size_t bytes = bytes_of(block);
    if (bytes >= least_written_bytes || options_.format->family == Family::arrow_stream) {
      write_small_blocks();
      return write_in_batches(block);
    }
    small_blocks_.push_back(detached(block));
    small_bytes_ += bytes;
    if (small_bytes_ >= 4 * least_written_bytes) write_small_blocks();
  }

  void finish() override {
    start();
    write_small_blocks();
    file_->finish();
  }

 private:
  arrow::Node exported(const Block& block) const {
    return arrow::export_block(block, mapping_for(options_), keeps_for(options_));
  }

  void start() {
    if (file_) return;
    arrow::Owned<ArrowSchema> schema;
    arrow::fill(exported(Block::empty(schema_)), &schema);
    file_.emplace(std::move(sink_), &schema, options_);
  }

  void write_small_blocks() {
    if (!small_blocks_.empty()) write_in_batches(concatenate(std::exchange(small_blocks_, {})));
    small_bytes_ = 0;
  }

  void write_in_batches(const Block& block) {
    const std::size_t row_bytes = bytes_of(block) / block.rows() + 1;
    const std::size_t step = std::clamp<std::size_t>(most_written_bytes / row_bytes, 1, most_written_rows);
    for (std::size_t first = 0; first < block.rows(); first += step) {
      const std::size_t rows = std::min(step, block.rows() - first);
      arrow::Owned<ArrowArray> batch;
      arrow::fill(exported(block.slice(first, rows)), &batch);
      file_->write(&batch, rows * row_bytes);
    }
  }

  std::unique_ptr<Sink> sink_;  // Until the first call.
  Schema schema_;
  OutputOptions options_;
  std::optional<ArrowFileWriter> file_;
  std::vector<Block> small_blocks_;
  std::size_t small_bytes_ = 0;
};

}  // namespace

Writer create_arrow_file(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  return {schema, std::make_unique<ArrowFileSink>(std::move(sink), schema, std::move(options))};
}

}  // namespace colwire::formats
