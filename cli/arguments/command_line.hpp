#pragma once

#include "commands.hpp"

namespace colwire::cli {

/// Parses the arguments, and runs the command that they name.
ExitStatus run_command_line(int argc, char** argv);

}  // namespace colwire::cli
