#pragma once

#include <colwire/locations.hpp>

#include <span>

namespace colwire::locations {

/// The file's own columns, without its partitions.
Reader open_file_as_blocks(const InputFile& file, formats::InputOptions options);

/// Throws if there is no file to read, or if there are several and `options` make sense only for one.
void check_fit_for(std::span<const InputFile> files, const formats::InputOptions& options);

}  // namespace colwire::locations
