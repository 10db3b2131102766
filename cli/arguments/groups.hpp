#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "server_commands.hpp"

// The options that several commands share.

namespace colwire::cli {

/// What becomes of the name of a format that colwire lacks.
enum class OtherFormats { refused, left_to_server };

void add_threads(CLI::App& command, unsigned& threads);
void add_method(CLI::App& command, Compression& method);
void add_limits(CLI::App& command, Limits& limits);
void add_allow_unconfirmed(CLI::App& command, ResponseArguments& response);
void add_input_options(CLI::App& command, InputArguments& input, OtherFormats others = OtherFormats::refused);
void add_output_options(CLI::App& command, OutputArguments& output, OtherFormats others = OtherFormats::refused);
void add_server_options(CLI::App& command, std::string& url, QueryOptions& options);

}  // namespace colwire::cli
