#pragma once

#include <filesystem>
#include <string_view>

#include "measure.hpp"

// A process's peak memory never falls, so it is measured in a new one: this program, given a flag and a file.

namespace colwire::bench {

inline constexpr std::string_view peak_memory_flag = "--peak-memory";

/// The peak resident memory after a stream that repeats `file` ten times, against the peak after the first time.
Result compare_peak_memory(const std::filesystem::path& file);

/// The new process's part. It decodes, encodes and prints each block.
void serve_peak_memory(const std::filesystem::path& file);

}  // namespace colwire::bench
