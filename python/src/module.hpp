#pragma once

#include <colwire/client.hpp>
#include <colwire/formats.hpp>
#include <colwire/locations.hpp>

#include <filesystem>
#include <vector>

#include "interpreter.hpp"

namespace colwire::python {

/// Each adds its part of colwire._core.
void define_files(nb::module_& module);
void define_client(nb::module_& module);
void define_insert(nb::module_& module);
void define_pending(nb::module_& module);

/// Has the library read and write Parquet and Arrow files, and reach object stores, through pyarrow.
void use_pyarrow();

/// Each reads a dict of keyword arguments, with the GIL. None leaves an option as it is, and a wrong name or type is a
/// TypeError. The first two take the limits too. The input's warnings become Python's; its `timezone` is empty and
/// its `format` unset unless they are given.
formats::InputOptions input_options_of(const nb::dict& keywords);
formats::OutputOptions output_options_of(const nb::dict& keywords);
Limits limits_of(const nb::dict& keywords);

/// The fields of a `colwire.Progress`.
nb::tuple counters_of(const Progress& progress);

/// The zone of a result's times whose type has none.
inline std::string session_zone(const QueryInfo& info) { return info.timezone.empty() ? "UTC" : info.timezone; }

/// The files of paths, folders, patterns and URLs.
std::vector<locations::InputFile> files_at(const std::vector<std::filesystem::path>& paths);

}  // namespace colwire::python
