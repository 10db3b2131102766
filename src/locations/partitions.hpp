#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "locations/files.hpp"

// Folders such as `dt=2024-01-01`, as Hive, Spark and DuckDB write them, become columns.

namespace colwire::locations {

std::vector<Partition> partitions_in(std::string_view path);

enum class PartitionsAre { text, typed };

/// The columns that the files' folders make. Throws unless all have the same keys. A `typed` one is an Int64 or a
/// Date32 if each of its values is written as that type writes it.
Schema partition_columns(std::span<const InputFile> files, PartitionsAre partitions_are);

/// The blocks of `file`, with each of `columns` that the file itself lacks.
Reader open_with_partitions(const InputFile& file, const Schema& columns, formats::InputOptions options);

}  // namespace colwire::locations
