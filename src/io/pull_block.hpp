#pragma once

#include <colwire/native.hpp>

namespace colwire {

/// Feeds `decoder` from `source` until it has a block, or nothing at a clean end. Errors name the source.
std::optional<Block> pull_block(Source& source, Decoder& decoder);

/// Whether `block`, which took `bytes` bytes, was nothing but zeros. One such block is an end marker. More are what a
/// crash leaves in a file, and must not pass as empty blocks.
inline bool is_zeros(const Block& block, std::uint64_t bytes) {
  return block.schema().empty() && bytes <= 3;  // The end of a BlockInfo with no fields, no columns, no rows.
}

}  // namespace colwire
