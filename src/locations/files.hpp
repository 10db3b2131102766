#pragma once

#include <colwire/locations.hpp>

#include <span>

namespace colwire::locations {

/// The file's own columns, without its partitions.
Reader open_file_as_blocks(const InputFile& file, formats::InputOptions options);

/// Throws if `options` make sense only for one file, and there are several.
void check_fit_for(std::span<const InputFile> files, const formats::InputOptions& options);

}  // namespace colwire::locations
