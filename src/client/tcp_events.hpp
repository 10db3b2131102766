#pragma once

#include <optional>
#include <string>

#include "client/job.hpp"
#include "protocol/tcp/server_packets.hpp"

namespace colwire::client {

/// Tells `job` and its callbacks what a packet says. Returns its rows, or throws its exception.
std::optional<Block> deliver(tcp::ServerPacket packet, Job& job, const std::string& server_zone);

}  // namespace colwire::client
