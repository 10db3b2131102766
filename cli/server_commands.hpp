#pragma once

#include <colwire/insert.hpp>

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "commands.hpp"

// The commands that talk to a server, or read what one has sent.

namespace colwire::cli {

inline Client connect(std::string_view url, const Limits& limits) {
  ClientOptions options = ClientOptions::from_url(url);
  options.limits = limits;
  return Client(std::move(options));
}

/// Throws unless a format that colwire lacks can be left to this client's server.
void require_http_for(const std::string& format, const Client& client);

struct QueryArguments {
  std::string url;
  std::optional<std::string> sql;  ///< This or the next.
  std::optional<std::string> queries_file;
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
  std::vector<std::string> from{"-"};
  InsertOptions options;
  InputArguments input;
};
ExitStatus insert(const InsertArguments& arguments);

struct CopyTableArguments {
  std::string source_url;
  std::string source;  ///< A table or a SELECT.
  std::string url;
  std::string table;
  InsertOptions options;
  Limits limits;
};
ExitStatus copy_table(const CopyTableArguments& arguments);

/// The query that reads `source`, which is a table or a SELECT.
std::string select_for(const std::string& source);

/// Names the columns that such a query leaves out of a table, which the warning calls `label`.
void warn_of_computed_columns(const Client& client, const std::string& source, std::string_view label);

/// The last counts that an insert has given to `InsertOptions::on_rows`.
struct InsertedRows {
  /// What the table holds after a failure.
  std::string stored_so_far() const;

  std::uint64_t sent = 0;
  std::uint64_t confirmed = 0;
};

/// For `frame` and `unframe`.
struct FramingArguments : ResponseArguments {
  std::string from = "-";
  std::string to = "-";
  Limits limits;
};
ExitStatus frame(const FramingArguments& arguments);
ExitStatus unframe(const FramingArguments& arguments);

}  // namespace colwire::cli
