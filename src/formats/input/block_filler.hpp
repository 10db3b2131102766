#pragma once

#include <colwire/formats.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "base/budget.hpp"
#include "columns/builder.hpp"
#include "formats/format_table.hpp"
#include "formats/input/window.hpp"

namespace colwire::formats {

/// What the readers of rows share: gathering rows into blocks of a bounded size, and handing over the good ones
/// before an error.
class BlockFiller : public BlockSource {
 public:
  std::optional<Block> next() final;
  std::string name() const final { return window_.name(); }

 protected:
  BlockFiller(std::unique_ptr<Source> source, InputOptions options);

  /// Reads the header, if any, and returns all the columns; none if the input is empty and nothing else tells them.
  virtual Schema start() = 0;

  /// Called before each block but the first. It may give one that was made elsewhere, and then moves the window on.
  virtual std::optional<Block> ready_block() { return std::nullopt; }

  /// Whether the rows so far, which take `bytes`, are enough for a block. @pre There are some.
  virtual bool is_block_full(std::uint64_t bytes);

  /// Appends up to `most` rows from the window, and counts them in `rows_`. False if it needs more bytes to go on.
  /// If it throws, whatever the builders have after `rows_` is dropped.
  virtual bool append_rows(std::size_t most) = 0;

  /// Called when the window has ended and has no more rows. Throws unless what is left of it is a good end.
  virtual void end_rows() { window_.expect_end(); }

  /// Called before a block of `rows_` rows is returned.
  virtual void end_block() {}

  /// Called once, when the input has ended or failed.
  virtual void end_input() {}

  /// Null for a column that is not wanted.
  Builder* builder(std::size_t column) { return builders_[column].get(); }
  void drop_partial_row();
  bool has_failed() const { return failure_.has_value(); }

  InputOptions options_;
  Window window_;
  std::size_t rows_ = 0;

 private:
  void select(const Schema& all);
  void fill();
  Block finish();

  Budget budget_;
  Schema schema_;
  std::vector<std::size_t> selected_;
  std::vector<std::unique_ptr<Builder>> builders_;
  std::optional<Error> failure_;
  bool started_ = false;
  bool ended_ = false;
  bool has_told_end_ = false;
};

/// For RowBinary, and for the text formats. @pre `options.format` is set.
std::unique_ptr<BlockSource> read_row_binary(std::unique_ptr<Source> source, InputOptions options);
std::unique_ptr<BlockSource> read_text(std::unique_ptr<Source> source, InputOptions options, FormatIs format_is);

}  // namespace colwire::formats
