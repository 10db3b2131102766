#pragma once

#include <colwire/column.hpp>
#include <colwire/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace colwire::inserting {

/// Some rows of one column, as the input has them.
struct Given {
  Column values;

  /// Empty, or a byte for each row that is 1 where the input has no value. What `values` has there does not matter.
  std::vector<std::uint8_t> missing{};
};

/// An input, in batches of named columns. It is told what each column is for, since only the table knows whether a
/// Python dict is a Map or JSON. Batches may differ in their columns.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Moves to the next batch, which is the first at the first call. False at the end.
  virtual bool next() = 0;

  // Of the current batch.

  virtual std::size_t rows() const = 0;
  virtual std::vector<std::string> names() const = 0;

  /// Not yet cast to `target`. Errors count their rows after `rows_before`.
  virtual Given column(std::size_t index, const Field& target, std::uint64_t rows_before) = 0;

  /// The type that the column would have in a table of its own.
  virtual Type own_type(std::size_t index) = 0;
};

}  // namespace colwire::inserting
