#pragma once

#include <colwire/client.hpp>
#include <colwire/formats.hpp>

#include <cstdint>

#include "interpreter.hpp"

namespace colwire::python {

/// Each adds its part of colwire._core.
void define_files(nb::module_& module);
void define_client(nb::module_& module);
void define_insert(nb::module_& module);
void define_pending(nb::module_& module);

/// Each reads a dict of keyword arguments, with the GIL. None leaves an option as it is, and a wrong name or type is a
/// TypeError. The first two take the limits too. The input's warnings become Python's; its `timezone` is empty and
/// its `format` unset unless they are given.
formats::InputOptions input_options_of(const nb::dict& keywords);
formats::OutputOptions output_options_of(const nb::dict& keywords);
Limits limits_of(const nb::dict& keywords);

/// The fields of a `colwire.Progress`.
nb::tuple counters_of(const Progress& progress);

/// The zone of a result's times whose type has none.
inline std::string zone_of(const QueryInfo& info) { return info.timezone.empty() ? "UTC" : info.timezone; }

/// Writes all of `reader` and finishes, unless Ctrl-C comes first. Returns the number of rows.
std::uint64_t copy_rows(Reader& reader, Writer& writer);

}  // namespace colwire::python
