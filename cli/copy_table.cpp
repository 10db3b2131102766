// `copy`.

#include <fmt/core.h>

#include "client/quoting.hpp"
#include "client/statement.hpp"
#include "insert/plan.hpp"
#include "server_commands.hpp"

namespace colwire::cli {

std::string select_for(const std::string& source) {
  const bool is_query = client::Statement(source).kind == client::Statement::Kind::select;
  return is_query ? source : "SELECT * FROM " + client::quote_table(source);
}

ExitStatus copy_table(const CopyTableArguments& arguments) {
  const Client source = connect(arguments.source_url, arguments.limits);
  const Client target = connect(arguments.url, arguments.limits);
  InsertOptions options = arguments.options;
  inserting::refuse_own_token(target, options.query);
  options.on_create = [](const std::string& statement) { complain(statement); };

  ProgressLine line(true);
  inserting::Plan plan = inserting::Plan::for_table(target, arguments.table, std::move(options));
  plan.confirm_each_batch();
  plan.on_batch = [&line](std::uint64_t rows) {
    if (line.is_due())
      line.draw(std::nullopt, fmt::format("{:.1f} s, {}", line.elapsed_seconds(), counted(rows, "row")));
  };
  try {
    const std::uint64_t copied = plan.send(source.query(select_for(arguments.source)));
    line.wipe();
    complain("copied " + counted(copied, "row"));
  } catch (const Error&) {
    line.wipe();
    complain("the copy failed; " + stored_so_far(plan));
    throw;
  }
  return success;
}

}  // namespace colwire::cli
