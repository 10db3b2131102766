#pragma once

#include <colwire/io.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "harness.hpp"

namespace colwire::fuzz {

/// 0, and each revision that changed a block.
inline constexpr std::array<std::uint64_t, 16> revisions{0,     1,     54337, 54405, 54452, 54454, 54455, 54465,
                                                         54473, 54478, 54480, 54482, 54483, 54491, 54492, 54493};

/// The first few blocks of a stream, and the error that came before its end.
struct Reading {
  std::vector<Block> blocks;
  std::optional<Error> error;
};

Reading read_all(Reader reader);

/// Requires that a block that was read also prints, and comes back with the same values from Native, RowBinary and
/// Arrow. `choices` is a copy, so that all blocks of a stream meet the same options.
void check_promises(const Block& block, Case choices);

/// However they are stored. `what` is to blame if they differ.
void check_same_values(const Block& before, const Block& after, std::string_view what);

/// Requires the same values in two readings of the same bytes.
void check_same(const Block& first, const Block& second);
void check_same(const Reading& first, const Reading& second, std::string_view difference);

}  // namespace colwire::fuzz
