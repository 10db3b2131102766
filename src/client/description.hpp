#pragma once

#include <colwire/client.hpp>

#include <span>
#include <string>
#include <vector>

namespace colwire::client {

/// From the result of DESCRIBE: the columns in `names`, or else all that an INSERT takes. It has no zone.
TableInfo read_description(std::span<const Block> blocks, const std::vector<std::string>& names, const Limits& limits);

}  // namespace colwire::client
