#pragma once

#include <colwire/formats.hpp>

#include <string>
#include <vector>

namespace colwire::formats {

/// The names of an input's columns after `options.rename`. Warns of an old name that is not among them, and throws if
/// a new one would be there twice.
std::vector<std::string> renamed(std::vector<std::string> names, const InputOptions& options);

/// `options.columns` as the input calls them.
std::vector<std::string> columns_by_old_names(const InputOptions& options);

/// For Native, whose decoder knows only the old names.
Reader renamed(Reader reader, std::string source, InputOptions options);

}  // namespace colwire::formats
