#pragma once

#include <CLI/CLI.hpp>

#include "usage.hpp"

namespace colwire::cli {

/// All that `--help` shows of `app` and of its commands.
Usage describe(const CLI::App& app);

}  // namespace colwire::cli
