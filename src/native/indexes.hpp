#pragma once

#include <colwire/column.hpp>

#include <cstdint>
#include <string_view>

#include "base/input.hpp"
#include "base/output.hpp"

// The streams that point into other streams. Nothing gets past these functions unchecked.

namespace colwire::native {

/// `rows + 1` offsets that start at 0 and never decrease. `what` is "an array" or "a string".
Task<Buffer> read_offsets(Input& in, std::uint64_t rows, std::string_view what);

/// Returns the last offset.
Task<std::uint64_t> skip_offsets(Input& in, std::uint64_t rows);

void write_offsets(const Column& column, Output& out);

/// Throws unless all of `indexes`, which stood at `offset` in the stream, are below `bound`. `what` names one.
void require_below(const Buffer& indexes, unsigned width, std::uint64_t bound, std::uint64_t offset,
                   std::string_view what);

}  // namespace colwire::native
