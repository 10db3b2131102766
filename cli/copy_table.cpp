// `copy`.

#include <colwire/sql.hpp>

#include <fmt/format.h>

#include "server_commands.hpp"

namespace colwire::cli {
namespace {

bool is_select(const std::string& source) {
  return sql::StatementInfo::of(source).kind == sql::StatementInfo::Kind::select;
}

}  // namespace

std::string select_for(const std::string& source) {
  return is_select(source) ? source : "SELECT * FROM " + sql::quote_table(source);
}

void warn_of_computed_columns(const Client& client, const std::string& source, std::string_view label) try {
  if (is_select(source)) return;
  const TableInfo table = client.describe(source);
  if (table.computed.empty()) return;
  const Schema schema = client.query(select_for(source) + " LIMIT 0").schema();  // A setting may add them to `*`.
  std::vector<std::string> left_out;
  for (const auto& [name, sql] : table.computed) {
    if (!table.ephemeral.find(name) && !schema.find(name)) left_out.push_back(name);
  }
  if (left_out.empty()) return;
  complain(fmt::format("{}: its MATERIALIZED and ALIAS columns are left out: {}; to include them, give a SELECT", label,
                       fmt::join(left_out, ", ")));
} catch (const Error& error) {
  // A user may be allowed to read a table but not to describe it. Any other refusal comes again with the real query.
  if (error.code() != ErrorCode::server) throw;
}

ExitStatus copy_table(const CopyTableArguments& arguments) {
  const Client source = connect(arguments.source_url, arguments.limits);
  const Client target = connect(arguments.url, arguments.limits);
  InsertOptions options = arguments.options;
  options.on_create = [](const std::string& statement) { complain(statement); };

  ProgressLine line(true);
  InsertedRows rows;
  options.on_rows = [&](std::uint64_t sent, std::uint64_t confirmed) {
    rows = {sent, confirmed};
    if (line.is_due())
      line.draw(std::nullopt, fmt::format("{:.1f} s, {}", line.elapsed_seconds(), counted(sent, "row")));
  };
  try {
    warn_of_computed_columns(source, arguments.source, arguments.source);
    const std::uint64_t copied =
        colwire::copy_rows(source, select_for(arguments.source), target, arguments.table, options);
    line.wipe();
    complain("copied " + counted(copied, "row"));
  } catch (const Error&) {
    line.wipe();
    complain("the copy failed; " + rows.stored_so_far());
    throw;
  }
  return success;
}

}  // namespace colwire::cli
