#pragma once

#include <colwire/formats.hpp>

#include <cstdint>
#include <memory>

#include "formats/arrow_files/library.hpp"

namespace colwire::formats {

/// Puts batches into a Parquet or Arrow file, in row groups of a bounded size. Without `finish` the file gets no end,
/// so that not even what has gone into a pipe can pass for a whole one.
class ArrowFileWriter {
 public:
  /// It uses the format, the compression and the threads of `options`, and takes `schema` over.
  ArrowFileWriter(std::unique_ptr<Sink> sink, ArrowSchema* schema, const OutputOptions& options);
  ~ArrowFileWriter();

  /// Takes `batch` over. `bytes` is about its size.
  void write(ArrowArray* batch, std::uint64_t bytes);
  void finish();

 private:
  class Outlet;

  void end_group();

  std::shared_ptr<Outlet> outlet_;
  std::unique_ptr<BatchWriter> writer_;
  RowGroup group_;
};

}  // namespace colwire::formats
