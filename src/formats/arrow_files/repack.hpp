#pragma once

#include <colwire/formats.hpp>

#include <cstdint>
#include <functional>
#include <memory>

namespace colwire::formats {

/// Copies the `columns` of a Parquet or Arrow file into another of those formats, in Arrow's own types, some of which
/// ClickHouse lacks. `on_batch` is told the rows of each. @pre Both formats are set.
void repack(std::unique_ptr<Source> source, const InputOptions& input, std::unique_ptr<Sink> sink,
            const OutputOptions& output, const std::function<void(std::uint64_t rows)>& on_batch);

}  // namespace colwire::formats
