// `query`.

#include <colwire/locations.hpp>
#include <colwire/sql.hpp>

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>

#include "results.hpp"
#include "server_commands.hpp"

namespace colwire::cli {
namespace {

std::atomic<int> interrupted = 0;

/// Puts off the first Ctrl-C until this is destroyed, so that the query can be stopped on the server.
class DeferredInterrupt {
 public:
  DeferredInterrupt() {
    struct sigaction action {};
    sigaction(SIGINT, nullptr, &action);
    if (action.sa_handler == SIG_IGN) return;
    action.sa_handler = [](int /*signal*/) { interrupted = 1; };
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
  }
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt() {
    if (interrupted != 0) std::raise(SIGINT);
  }

  static void check() {
    if (interrupted != 0) throw Error(ErrorCode::cancelled, "interrupted");
  }
};

void draw(ProgressLine& line, const Progress& progress) {
  const auto rows = static_cast<double>(progress.read_rows);
  const auto bytes = static_cast<double>(progress.read_bytes);
  const auto total = static_cast<double>(progress.total_rows_to_read);
  const double seconds = line.elapsed_seconds();
  line.draw(total > 0 ? std::optional(rows / total) : std::nullopt,
            rows == 0 ? fmt::format("{:.1f} s", seconds)
                      : fmt::format("{:.1f} s, {} rows, {}, {}/s", seconds, progress.read_rows, byte_size(bytes),
                                    byte_size(bytes / seconds)));
}

struct Text {
  std::string sql;
  std::string name{};  ///< Of its file, if any.
};

Text read_text(const QueryArguments& arguments) {
  if (!arguments.sql && !arguments.queries_file) refuse_usage("SQL or --queries-file is required");
  if (arguments.sql && *arguments.sql != "-") return {*arguments.sql};
  const std::unique_ptr<Source> source = file_source(arguments.queries_file.value_or("-"));
  Text text{{}, source->name()};
  for (std::string_view bytes; !(bytes = source->read()).empty();) text.sql += bytes;
  return text;
}

std::vector<sql::ScriptStatement> statements_of(const Text& text, bool is_file) try {
  auto statements = sql::split_script(text.sql, is_file ? sql::TextIs::script : sql::TextIs::maybe_one_statement);
  if (!is_file && statements.size() <= 1) return {{text.sql, 1}};  // As it is, with its comments.
  if (statements.empty()) refuse_usage("expected a statement, found none");
  return statements;
} catch (const Error& error) {
  throw error.within({.source = text.name});
}

std::vector<Block> read_table(const std::string& path) {
  Reader reader = locations::open({path});
  std::vector<Block> blocks{Block::empty(reader.schema())};
  while (std::optional<Block> block = reader.next()) blocks.push_back(std::move(*block));
  return blocks;
}

/// For the statement with that number, of several.
QueryOptions options_in_script(QueryOptions options, std::string_view sql, std::size_t number) {
  if (!options.query_id.empty()) options.query_id += fmt::format("-{}", number);
  // Each would be sent again with every statement. A parameter may name any of them.
  const auto is_unused = [sql](const auto& table) {
    return !sql::mentions(sql, table.first) && !sql::mentions(sql, "Identifier");
  };
  std::erase_if(options.external_tables, is_unused);
  return options;
}

/// Flags go with every statement, where they would undo a SET.
void drop_what_is_set(QueryOptions& options, const sql::StatementInfo& statement) {
  constexpr std::string_view parameter = "param_";
  if (statement.leaves != sql::StatementInfo::Leaves::settings) return;
  for (const auto& [name, value] : statement.settings) {
    options.settings.erase(name);
    if (name.starts_with(parameter)) options.params.erase(name.substr(parameter.size()));
  }
}

void run(const Client& client, std::string_view sql, const sql::StatementInfo& statement, QueryOptions options,
         bool is_last, Results& results) {
  Settings settings = statement.settings;
  // As on a server, the statement's come before the flags', and those before the URL's.
  settings.insert(options.settings.begin(), options.settings.end());
  settings.merge(client.settings());

  SharedLine line;
  Progress latest;
  options.on_progress = [&latest](const Progress& progress) { latest = progress; };
  options.on_log = [&line](const LogEntry& entry) {
    const std::scoped_lock lock(line.mutex);
    line.line.wipe();
    show_log(entry);
  };
  options.on_wait = [&] {
    DeferredInterrupt::check();
    if (line.has_write_failed) throw Error(ErrorCode::cancelled, "the output has failed");
    const std::unique_lock lock(line.mutex, std::try_to_lock);
    if (lock && line.line.is_due()) draw(line.line, latest);
  };
  if (const std::string format = results.server_format_for(statement); !format.empty()) {
    return results.pass_through(client, sql, format, std::move(options), is_last, line);
  }
  Result result = client.query(sql, std::move(options));
  results.write(result, settings, is_last, line);
}

}  // namespace

ExitStatus query(const QueryArguments& arguments) {
  ClientOptions connection = ClientOptions::from_url(arguments.url);
  connection.limits = arguments.limits;
  const Text text = read_text(arguments);
  const std::vector<sql::ScriptStatement> statements = statements_of(text, arguments.queries_file.has_value());
  const bool has_several = statements.size() > 1;
  connection.session |= has_several;
  const Client client(std::move(connection));
  QueryOptions options = arguments.options;
  for (const auto& [name, path] : arguments.external_files) options.external_tables[name] = read_table(path);

  const DeferredInterrupt interrupt;
  Results results(arguments.to, arguments.output);
  std::size_t number = 0;
  for (const auto& [sql, line] : statements) {
    try {
      DeferredInterrupt::check();
      const sql::StatementInfo statement = sql::StatementInfo::of(sql);
      ++number;
      run(client, sql, statement, has_several ? options_in_script(options, sql, number) : options,
          number == statements.size(), results);
      drop_what_is_set(options, statement);
    } catch (const Error& error) {
      if (!has_several && !arguments.queries_file) throw;
      throw Error(error.code(), message_of(error), {.source = text.name, .line = line}, error.server_code());
    }
  }
  return success;
}

}  // namespace colwire::cli
