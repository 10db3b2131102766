#pragma once

#include <colwire/arrow.hpp>

#include <string_view>

// Options whose values come as text.

namespace colwire::c {

/// These throw an error that names the option.
bool flag_of(std::string_view name, std::string_view value);
unsigned count_of(std::string_view name, std::string_view value);

/// False if the mapping has no option of that name. Its `timezone` is left to the caller.
bool set_mapping_option(ArrowExportOptions& mapping, std::string_view name, std::string_view value);

}  // namespace colwire::c
