#pragma once

#include <colwire/schema.hpp>

#include <filesystem>
#include <string>
#include <string_view>

// A process's peak memory never falls, so it is measured in a new one: this program, given a flag and a file.

namespace colwire::bench {

inline constexpr std::string_view peak_memory_flag = "--peak-memory";

/// The peak resident bytes of a process that reads `file` that many times as one stream, on two threads.
/// For the format Parquet, `file` is Native, which goes into that format and back.
double peak_memory_of(const std::filesystem::path& file, const std::string& format, const Schema& schema, int repeats);

/// The new process's part. It reads, compresses and prints each block.
void serve_peak_memory(const std::filesystem::path& file);

}  // namespace colwire::bench
