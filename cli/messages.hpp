#pragma once

#include <colwire/error.hpp>
#include <colwire/events.hpp>

#include <string>
#include <string_view>
#include <utility>

// What the command says on standard error.

namespace colwire::cli {

/// After the command's name, and with a line end.
void complain(std::string_view message);

/// Advice as it is typed on the command line: `pass --round`. For `Error::spelled`.
std::string as_flag(const Advice& advice);

/// The whole message of an error or a warning, with its advice as flags.
std::string message_of(const Error& error);

/// A line of a server's log.
void show_log(const LogEntry& entry);

/// Ends the command with the status of bad usage.
[[noreturn]] inline void refuse_usage(std::string reason) {
  throw Error(ErrorCode::invalid_argument, std::move(reason));
}

}  // namespace colwire::cli
