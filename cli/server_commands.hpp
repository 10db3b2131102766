#pragma once

#include <colwire/client.hpp>

#include <map>
#include <string>

#include "commands.hpp"

// The commands that talk to a server, or read what one has sent.

namespace colwire::cli {

struct QueryArguments {
  std::string url;
  std::string sql;
  std::string to = "-";
  std::map<std::string, std::string> external_files;  ///< By the name of their table.
  QueryOptions options;
  OutputArguments output;
  Limits limits;
};
ExitStatus query(const QueryArguments& arguments);

struct InsertArguments {
  std::string url;
  std::string table;
  std::string from = "-";
  QueryOptions options;
  InputArguments input;
};
ExitStatus insert(const InsertArguments& arguments);

/// For `frame` and `unframe`.
struct FramingArguments : ResponseArguments {
  std::string from = "-";
  std::string to = "-";
};
ExitStatus frame(const FramingArguments& arguments);
ExitStatus unframe(const FramingArguments& arguments);

/// Writes a line of a server's log to standard error.
void show_log(const LogEntry& entry);

}  // namespace colwire::cli
