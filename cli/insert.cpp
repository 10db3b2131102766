// `insert`.

#include <fmt/core.h>

#include "insert/plan.hpp"
#include "server_commands.hpp"

namespace colwire::cli {

std::string stored_so_far(const inserting::Plan& plan) {
  const std::uint64_t confirmed = plan.rows_confirmed();
  const std::uint64_t in_doubt = plan.rows_sent() - confirmed;
  if (confirmed == 0 && in_doubt != 0) return fmt::format("the table may hold some of its first {} rows", in_doubt);
  const std::string sure = fmt::format("{} rows are confirmed", confirmed);
  return in_doubt == 0 ? sure : fmt::format("{}, and the table may hold some of the next {}", sure, in_doubt);
}

// Ctrl-C needs no care here: an INSERT ends with its connection.
ExitStatus insert(const InsertArguments& arguments) {
  const Client client = connect(arguments.url, arguments.input.options.limits);
  FileProgress progress({&arguments.from, 1});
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
    if (plan.rows_sent() != 0) complain("the INSERT failed; " + stored_so_far(plan));
    throw;
  }
  return status_after(arguments.input);
}

}  // namespace colwire::cli
