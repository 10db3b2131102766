#pragma once

#include <memory>

#include "formats/arrow_files/library.hpp"

namespace colwire::formats {

/// Parquet's INT96, which Spark writes by default, has nanoseconds and any year. Arrow keeps one of the two without a
/// word: as nanoseconds, 9999-12-31 wraps around to 1816. This reads those columns to see whether a time is that far,
/// and throws if the file needs both.
bool needs_microseconds(BatchReader& file, const std::shared_ptr<FileBytes>& bytes, ReadSettings settings);

}  // namespace colwire::formats
