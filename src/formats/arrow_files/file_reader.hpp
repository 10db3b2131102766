#pragma once

#include <colwire/formats.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arrow/node.hpp"
#include "formats/arrow_files/library.hpp"

namespace colwire::formats {

/// The batches of a Parquet or Arrow file, of a bounded size and in Arrow's own types. It ends only after the last row.
class ArrowFileReader {
 public:
  /// It uses the format, the threads and the limits of `options`.
  ArrowFileReader(std::unique_ptr<Source> source, const InputOptions& options);
  ~ArrowFileReader();

  const std::string& name() const { return name_; }

  /// Whether the next batch may be long in coming.
  bool is_stream() const { return container_ == Container::stream; }

  /// Of the whole file.
  const ArrowSchema& schema() const { return schema_; }

  /// Once, before `next`. Returns the place that each of `fields` has in the batches.
  std::vector<std::size_t> select(const std::vector<int>& fields, const std::vector<int>& as_dictionaries,
                                  bool checks_contents = false);

  /// Of the batches.
  const ArrowSchema& selected_schema() const { return selected_; }

  /// Null at the end.
  std::shared_ptr<arrow::Owned<ArrowArray>> next();

  /// About what it takes in memory.
  std::uint64_t bytes_of_last_batch() const { return batch_bytes_; }

 private:
  class Bytes;

  void start_group();
  void end_group();

  std::string name_;
  std::shared_ptr<Bytes> bytes_;
  Container container_;
  std::unique_ptr<BatchReader> reader_;
  arrow::Owned<ArrowSchema> schema_;
  arrow::Owned<ArrowSchema> selected_;
  std::vector<RowGroup> groups_;
  std::size_t group_ = 0;
  std::uint64_t rows_in_group_ = 0;
  std::uint64_t batch_bytes_ = 0;
  arrow::Owned<ArrowArrayStream> batches_;
};

/// The number of the first field with that name. Throws if there is none.
int field_called(const std::string& name, const std::vector<std::string>& names);

}  // namespace colwire::formats
