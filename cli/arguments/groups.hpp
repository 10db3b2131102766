#pragma once

#include <CLI/CLI.hpp>
#include <map>
#include <string>

#include "server_commands.hpp"

// The options that several commands share.

namespace colwire::cli {

/// The methods that `--compress` takes.
const std::map<std::string, Compression>& compressions();

void add_threads(CLI::App& command, unsigned& threads);
void add_limits(CLI::App& command, Limits& limits);
void add_allow_unconfirmed(CLI::App& command, ResponseArguments& response);
void add_input_options(CLI::App& command, InputArguments& input);
void add_output_options(CLI::App& command, OutputArguments& output);
void add_server_options(CLI::App& command, std::string& url, QueryOptions& options);

}  // namespace colwire::cli
