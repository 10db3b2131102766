#pragma once

#include <colwire/client.hpp>

#include <cstddef>
#include <vector>

#include "columns/holding.hpp"

namespace colwire::inserting {

/// The rows of one INSERT, which are kept until it is confirmed.
struct Batch {
  void add(Block block, std::size_t size);

  std::vector<Block> blocks;
  std::size_t rows = 0;
  std::size_t bytes = 0;
};

/// Writes the columns of `block` by their places. The server's own header has the last word on their types: it may
/// spell a zone or a dictionary otherwise.
void write_by_place(Insert& insert, const Block& block, std::uint64_t rows_before);

/// Adds the counters of one more statement.
void add_statement(Progress& total, const Progress& ended);

}  // namespace colwire::inserting
