#pragma once

#include <colwire/io.hpp>
#include <colwire/native.hpp>

#include <memory>

namespace colwire {

/// The blocks of a Native or Buffers stream.
std::unique_ptr<BlockSource> native_source(std::unique_ptr<Source> source, DecodeOptions options);

/// Whether `block`, which took `bytes` bytes, was nothing but zeros. One such block is an end marker. More are what a
/// crash leaves in a file, and must not pass as empty blocks.
inline bool is_zeros(const Block& block, std::uint64_t bytes) {
  return block.schema().empty() && bytes <= 3;  // The end of a BlockInfo with no fields, no columns, no rows.
}

}  // namespace colwire
