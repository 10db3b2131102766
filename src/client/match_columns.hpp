#pragma once

#include <colwire/block.hpp>
#include <colwire/cast.hpp>

namespace colwire::client {

/// The public `match_columns`, with options for its casts.
Block match_columns(const Block& block, const Schema& schema, const CastOptions& options);

}  // namespace colwire::client
