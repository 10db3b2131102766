#pragma once

#include <colwire/client.hpp>

#include <cstddef>
#include <vector>

namespace colwire::inserting {

/// The rows of one INSERT, which are kept until it is confirmed.
struct Batch {
  void add(Block block, std::size_t size);

  std::vector<Block> blocks;
  std::size_t rows = 0;
  std::size_t bytes = 0;
};

/// The same rows in memory of their own. A block may borrow its bytes from a caller who fills them again.
Block detached(const Block& block);

/// About what it takes in memory.
std::size_t bytes_of(const Block& block);

/// Writes the columns of `block` by their places. The server's own header has the last word on their types: it may
/// spell a zone or a dictionary otherwise.
void write_by_place(Insert& insert, const Block& block, std::uint64_t rows_before);

/// Adds the counters of one more statement.
void add_statement(Progress& total, const Progress& ended);

}  // namespace colwire::inserting
