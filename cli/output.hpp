#pragma once

#include <colwire/formats.hpp>

#include <string>

namespace colwire::cli {

/// The output options.
struct OutputArguments {
  formats::OutputOptions options;
  std::string server_format;  ///< In place of the options' format, one that only a server knows.

  /// Whether an option was given that only Native and Buffers have.
  bool has_native_options() const;
};

/// What `--format` says, or else the extension. Failing that, a file is Native, a terminal Pretty and a pipe TSV.
formats::Format output_format(const std::string& path, const OutputArguments& arguments);

Writer create_output(const std::string& path, const Schema& schema, const OutputArguments& arguments);

}  // namespace colwire::cli
