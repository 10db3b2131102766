#pragma once

#include <colwire/block.hpp>

#include <cstddef>

// For those who gather blocks before they pass them on.

namespace colwire {

/// The same rows in memory of their own. A block may borrow its bytes from a caller who fills them again.
Block detached(const Block& block);

/// About what it takes in memory.
std::size_t bytes_of(const Block& block);

}  // namespace colwire
