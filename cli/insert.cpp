// `insert`.

#include <fmt/core.h>

#include "insert/plan.hpp"
#include "server_commands.hpp"

namespace colwire::cli {

// Ctrl-C needs no care here: an INSERT ends with its connection.
ExitStatus insert(const InsertArguments& arguments) {
  const Client client = connect(arguments.url, arguments.input.options.limits);
  FileProgress progress({&arguments.from, 1});
  InsertOptions options{.query = arguments.options,
                        .null_as_default = arguments.null_as_default,
                        .create = arguments.create,
                        .threads = arguments.input.options.threads};
  options.query.on_log = [&progress](const LogEntry& entry) {
    progress.wipe();
    show_log(entry);
  };
  options.on_create = [&progress](const std::string& statement) {
    progress.wipe();
    complain(statement);
  };
  InputArguments input = arguments.input;
  input.options.on_warning = [&progress](const Error& warning) {
    progress.wipe();
    complain(message_of(warning));
  };
  const auto open = [&](formats::InputOptions reading) {
    input.options = std::move(reading);
    return open_input(arguments.from, input, progress);
  };

  inserting::Plan plan = inserting::Plan::for_table(client, arguments.table, std::move(options));
  try {
    plan.send(open, input.options, arguments.from);
  } catch (const Error&) {
    progress.wipe();
    if (const std::uint64_t sent = plan.rows_sent(); sent != 0) {
      complain(fmt::format("the INSERT failed; the table may hold some of its first {} rows", sent));
    }
    throw;
  }
  return status_after(arguments.input);
}

}  // namespace colwire::cli
