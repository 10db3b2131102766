// `copy`.

#include <colwire/sql.hpp>

#include <fmt/core.h>

#include "server_commands.hpp"

namespace colwire::cli {

std::string select_for(const std::string& source) {
  const bool is_query = StatementInfo::of(source).kind == StatementInfo::Kind::select;
  return is_query ? source : "SELECT * FROM " + quote_table(source);
}

ExitStatus copy_table(const CopyTableArguments& arguments) {
  const Client source = connect(arguments.source_url, arguments.limits);
  const Client target = connect(arguments.url, arguments.limits);
  InsertOptions options = arguments.options;
  options.on_create = [](const std::string& statement) { complain(statement); };

  ProgressLine line(true);
  std::optional<InsertedRows> rows;
  options.on_rows = [&](std::uint64_t sent, std::uint64_t confirmed) {
    rows = {sent, confirmed};
    if (line.is_due())
      line.draw(std::nullopt, fmt::format("{:.1f} s, {}", line.elapsed_seconds(), counted(sent, "row")));
  };
  try {
    const std::uint64_t copied =
        colwire::copy_rows(source, select_for(arguments.source), target, arguments.table, options);
    line.wipe();
    complain("copied " + counted(copied, "row"));
  } catch (const Error&) {
    line.wipe();
    if (rows) complain("the copy failed; " + rows->stored_so_far());
    throw;
  }
  return success;
}

}  // namespace colwire::cli
