#pragma once

#include <colwire/block.hpp>

#include <string>

#include "interpreter.hpp"

// Rows as Python's own values. docs/python.md has the table.

namespace colwire::python {

struct TupleOptions {
  std::string timezone;  ///< For times whose type has none.
  bool binary_strings = false;
  bool round = false;  ///< Cuts times to microseconds. Otherwise a finer one is an error.
};

/// A tuple for each row. Call it with the GIL.
nb::list tuples_of(const Block& block, const TupleOptions& options);

}  // namespace colwire::python
