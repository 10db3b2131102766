#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "server_commands.hpp"

// The options that several commands share.

namespace colwire::cli {

void add_threads(CLI::App& command, unsigned& threads);
void add_method(CLI::App& command, Compression& method);
void add_limits(CLI::App& command, Limits& limits);
void add_allow_unconfirmed(CLI::App& command, ResponseArguments& response);
void add_input_options(CLI::App& command, InputArguments& input);
void add_output_options(CLI::App& command, OutputArguments& output);
void add_server_options(CLI::App& command, std::string& url, QueryOptions& options);

}  // namespace colwire::cli
