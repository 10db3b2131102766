#pragma once

#include <colwire/block.hpp>

#include "base/input.hpp"
#include "base/output.hpp"
#include "native/revision.hpp"

// Numbered fields, ended by a 0. They have no lengths, so an unknown one cannot be skipped.

namespace colwire::native {

Task<BlockInfo> read_block_info(Input& in, Revision revision);
void write_block_info(const BlockInfo& info, Revision revision, Output& out);

}  // namespace colwire::native
