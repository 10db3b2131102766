#pragma once

#include <colwire/block.hpp>
#include <colwire/events.hpp>

#include <string>
#include <vector>

// Over TCP, logs and profile events are rows of blocks. `timezone` is the server's.

namespace colwire::tcp {

std::vector<LogEntry> to_log_entries(const Block& block, const std::string& timezone);
ProfileEvents to_profile_events(const Block& block, const std::string& timezone);

/// The most memory that the query has used, by a block of profile events; 0 if it does not say.
std::uint64_t peak_memory(const Block& block);

}  // namespace colwire::tcp
