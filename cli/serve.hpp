#pragma once

#include "commands.hpp"
#include "gateway/gateway.hpp"

namespace colwire::cli {

/// Runs the gateway until SIGTERM or SIGINT.
ExitStatus serve(const gateway::Options& options);

}  // namespace colwire::cli
