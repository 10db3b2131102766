#pragma once

#include <colwire/block.hpp>

#include <span>

namespace colwire {

/// The rows of all `parts`, in order. @pre There is at least one, and they have one type or schema.
Column concatenate(std::span<const Column> parts);
Block concatenate(std::span<const Block> parts);

}  // namespace colwire
