#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace colwire::diffing {

/// A row as bytes, which start with those of its key. No key is the start of another.
struct EncodedRow {
  std::string_view bytes;
  std::size_t key_size = 0;
  std::uint64_t number = 0;    ///< From 1, in the order of its input.
  std::uint64_t key_hash = 0;  ///< It only makes most comparisons quick. `SortedRows` sets it.

  std::string_view key() const { return bytes.substr(0, key_size); }
};

/// An order in which the rows of each key stand together. Only rows with the same bytes are equal in it.
inline std::strong_ordering compare(const EncodedRow& a, const EncodedRow& b) {
  return a.key_hash != b.key_hash ? a.key_hash <=> b.key_hash : a.bytes <=> b.bytes;
}

/// Any number of rows in that order. Those beyond the memory go to files in `$TMPDIR` that have no name.
class SortedRows {
 public:
  explicit SortedRows(std::uint64_t memory_bytes);
  SortedRows(const SortedRows&) = delete;
  SortedRows& operator=(const SortedRows&) = delete;
  ~SortedRows();

  void add(const EncodedRow& row);

  /// After the last `add`. The row is valid until the next call, and null at the end.
  const EncodedRow* next();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace colwire::diffing
