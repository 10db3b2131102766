#pragma once

#include <colwire/events.hpp>

#include <string_view>

// What the command says on standard error.

namespace colwire::cli {

/// After the command's name, and with a line end.
void complain(std::string_view message);

/// A line of a server's log.
void show_log(const LogEntry& entry);

}  // namespace colwire::cli
