#pragma once

#include <colwire/arrow.hpp>

#include <functional>
#include <optional>
#include <vector>

#include "arrow/node.hpp"
#include "arrow/values.hpp"

namespace colwire::arrow {

/// Turns batches of one Arrow schema into blocks. It matches the columns once.
class BatchImporter {
 public:
  BatchImporter(const ArrowSchema& schema, ArrowImportOptions options);

  const Schema& schema() const { return schema_; }

  /// Errors count their rows after `rows_before`.
  Block block(const Values& batch, std::uint64_t rows_before) const;

 private:
  ArrowImportOptions options_;
  Schema schema_;
  std::vector<std::size_t> origins_;  // The field that each column comes from.
};

/// These throw unless the schema is that of a table, and the batch has no row that is null as a whole.
void require_struct(const ArrowSchema& schema);
void require_whole_rows(const Values& batch);

/// The place in `names` of each column of `structure`. Neither may have one that the other lacks.
std::vector<std::size_t> origins_of(const Schema& structure, std::span<const std::string> names);

/// The type that a lossless export gave a field, or else the nearest.
Type own_type(const ArrowSchema& field, const Limits& limits);

/// The values of a field, ready to be cast to `target`, for a caller that has its own use for the nulls.
Column unconverted(const ArrowSchema& field, const Values& values, const Field& target, const Limits& limits,
                   std::uint64_t rows_before);

/// The columns of a block, and the field of a batch that each comes from.
struct FieldsToRead {
  const Schema& targets;
  std::span<const std::size_t> origins;
  const Limits& limits;
  unsigned threads;
};

/// Calls `take` with the index and the `unconverted` values of each column. Dictionaries, runs and views let a few
/// bytes stand for any number, so all that this and `take` allocate is held to `max_block_bytes`.
void for_each_field(const Values& batch, const FieldsToRead& fields, std::uint64_t rows_before,
                    const std::function<void(std::size_t, const Column&)>& take);

/// Whether a part of the batch might be read, although all of it gave `error`.
bool calls_for_fewer_rows(const Error& error, const Values& batch);

/// An Arrow stream, in batches of a bounded size.
class Batches {
 public:
  /// Takes `stream` over and marks it released, even if it throws.
  Batches(ArrowArrayStream* stream, std::size_t most_rows);

  const ArrowSchema& schema() const { return schema_; }

  /// Valid until the next call.
  std::optional<Values> next();

  /// Gives the rows of the last batch again, in batches of half its size from now on. @pre It had several.
  void halve(std::size_t last_rows);

 private:
  void check(int status);

  Owned<ArrowArrayStream> stream_;
  Owned<ArrowSchema> schema_;
  std::shared_ptr<Owned<ArrowArray>> batch_ = std::make_shared<Owned<ArrowArray>>();
  std::size_t most_rows_;
  std::size_t row_ = 0;
};

}  // namespace colwire::arrow
