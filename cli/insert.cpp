// `insert`.

#include <fmt/core.h>

#include "server_commands.hpp"

namespace colwire::cli {
namespace {

/// Empty unless only a server knows the file's format.
std::string server_format_of(const InputFile& file, const InputArguments& input) {
  if (input.options.format || !input.server_format.empty()) return input.server_format;
  return std::string(formats::server_format_for(file.name).value_or(""));
}

/// The server reads such files, so no flag about their rows can be followed.
void refuse_flags_for(const std::string& format, const InsertArguments& arguments) {
  const auto refuse = [&](std::string_view flag) {
    refuse_usage(fmt::format("{} does not apply to {}, which the server reads; use --setting", flag, format));
  };
  if (!arguments.input.first_flag.empty()) refuse(arguments.input.first_flag);
  if (arguments.options.create) refuse("--create");
  if (arguments.options.retries != 0) refuse("--retries");
  if (arguments.input.framing != Framing::none) refuse("--framing");
  if (arguments.input.salvage) refuse("--salvage");
}

ExitStatus pass_through(const Client& client, std::span<const InputFile> files, const InsertArguments& arguments,
                        FileProgress& progress) {
  const std::string format = server_format_of(files.front(), arguments.input);
  require_http_for(format, client);
  refuse_flags_for(format, arguments);
  const std::string token = "insert_deduplication_token";
  if (files.size() > 1 && (client.settings().contains(token) || arguments.options.query.settings.contains(token))) {
    refuse_usage("each file is an INSERT of its own, so they cannot share a deduplication token");
  }
  for (const InputFile& file : files) {
    if (server_format_of(file, arguments.input) != format || !file.partitions.empty()) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("files that the server reads must all be {}, and in no key=value folder", format),
                  {.source = file.name});
    }
  }
  for (const InputFile& file : files) {
    try {
      client.upload(arguments.table, format, *open_bytes(file, progress), arguments.options.query);
    } catch (const Error&) {
      progress.wipe();
      const auto stored = static_cast<std::uint64_t>(&file - files.data());
      const std::string before =
          stored != 0 ? fmt::format(" holds the {} before it, and", counted(stored, "file")) : "";
      complain(fmt::format("the INSERT of {} failed; the table{} may hold some of its rows",
                           file.name == "-" ? "standard input" : file.name, before));
      throw;
    }
  }
  return success;
}

}  // namespace

std::string InsertedRows::stored_so_far() const {
  const std::uint64_t in_doubt = sent - confirmed;
  if (confirmed == 0 && in_doubt != 0) return fmt::format("the table may hold some of its first {} rows", in_doubt);
  const std::string sure = fmt::format("{} rows are confirmed", confirmed);
  return in_doubt == 0 ? sure : fmt::format("{}, and the table may hold some of the next {}", sure, in_doubt);
}

void require_http_for(const std::string& format, const Client& client) try {
  if (client.options().transport != Transport::http) formats::Format::parse(format);
} catch (const Error& error) {
  throw Error(error.code(), fmt::format("{}; with an http:// or https:// URL, any that the server knows passes through",
                                        error.reason()));
}

// Ctrl-C needs no care here: an INSERT ends with its connection.
ExitStatus insert(const InsertArguments& arguments) {
  const Client client = connect(arguments.url, arguments.input.options.limits);
  FileProgress progress;
  const std::vector<InputFile> files = find_inputs(arguments.from, progress);
  if (!server_format_of(files.front(), arguments.input).empty())
    return pass_through(client, files, arguments, progress);
  warn_of_unused_folders(files);

  InsertOptions options = arguments.options;
  options.threads = arguments.input.options.threads;
  options.query.on_log = [&progress](const LogEntry& entry) {
    progress.wipe();
    show_log(entry);
  };
  options.on_create = [&progress](const std::string& statement) {
    progress.wipe();
    complain(statement);
  };
  InsertedRows rows;
  options.on_rows = [&rows](std::uint64_t sent, std::uint64_t confirmed) { rows = {sent, confirmed}; };

  const Input input(files, arguments.input, progress);
  try {
    colwire::insert(client, arguments.table, input.files, input.options, options);
  } catch (const Error&) {
    progress.wipe();
    if (rows.sent != 0) complain("the INSERT failed; " + rows.stored_so_far());
    throw;
  }
  return status_after(arguments.input);
}

}  // namespace colwire::cli
