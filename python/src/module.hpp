#pragma once

#include <colwire/io.hpp>

#include <cstdint>

#include "interpreter.hpp"

namespace colwire::python {

/// Each adds its part of colwire._core.
void define_files(nb::module_& module);
void define_client(nb::module_& module);

/// Writes all of `reader` and finishes, unless Ctrl-C comes first. Returns the number of rows.
std::uint64_t copy_rows(Reader& reader, Writer& writer);

}  // namespace colwire::python
