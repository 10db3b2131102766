#include "command_line.hpp"

#include <colwire/version.h>

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include "describe.hpp"
#include "diff.hpp"
#include "groups.hpp"
#include "serve.hpp"
#include "values.hpp"

namespace colwire::cli {
namespace {

using Action = std::function<ExitStatus()>;
using Generator = std::string (*)(const Usage&);

/// A command whose arguments live for as long as its action does.
template <typename Arguments>
struct Command {
  Command(CLI::App& app, Action& chosen, const std::string& name, const std::string& summary,
          const std::string& examples, std::function<ExitStatus(Arguments&)> run)
      : options(*app.add_subcommand(name, summary)), arguments(std::make_shared<Arguments>()) {
    options.footer("Examples:\n" + examples);
    options.callback(
        [&chosen, run = std::move(run), kept = arguments] { chosen = [run, kept] { return run(*kept); }; });
  }

  CLI::App& options;
  std::shared_ptr<Arguments> arguments;
};

void add_copy_commands(CLI::App& app, Action& chosen) {
  const auto run = [](CopyArguments& arguments) {
    arguments.output.options.timezone = arguments.input.options.timezone;
    arguments.output.options.limits = arguments.input.options.limits;
    arguments.output.options.threads = arguments.input.options.threads;
    return copy(arguments);
  };
  const Command<CopyArguments> cat(app, chosen, "cat", "Print files: as a table on a terminal, as TSV into a pipe",
                                   "  colwire cat dump.native --limit 10\n"
                                   "  colwire cat part-*.native --columns id,name --format JSONEachRow\n"
                                   "  colwire cat report.csv --delimiter ';' --format Vertical",
                                   run);
  cat.options.add_option("FILE", cat.arguments->from, "Files, folders, patterns or URLs; standard input by default");

  const Command<CopyArguments> convert(app, chosen, "convert", "Write a file in another format, whole or not at all",
                                       "  colwire convert dump.native dump.csv.gz --format CSVWithNames\n"
                                       "  colwire convert events.jsonl s3://bucket/events.parquet\n"
                                       "  colwire convert dump.native small.native --compress zstd\n\n"
                                       "As in ClickHouse, .csv and .tsv get no header unless --format asks for one.",
                                       run);
  convert.options.add_option("IN", convert.arguments->from.front(), "A file, folder, pattern or URL")->required();
  convert.options
      .add_option("OUT", convert.arguments->to,
                  "The file to write; its extension tells the format, or else it is Native")
      ->required();

  for (const Command<CopyArguments>* command : {&cat, &convert}) {
    add_count(command->options, "-n,--limit", "Stop after this many rows", command->arguments->limit);
    add_output_options(command->options, command->arguments->output);
    add_input_options(command->options, command->arguments->input);
  }
}

void add_examine_commands(CLI::App& app, Action& chosen) {
  const Command<ExamineArguments> show(app, chosen, "inspect", "Show a file's columns, and where its bytes go",
                                       "  colwire inspect dump.native\n"
                                       "  colwire inspect response.bin --compressed --json",
                                       inspect);
  show.options.add_flag("--json", show.arguments->json, "As one JSON object");
  const Command<ExamineArguments> test(app, chosen, "check", "Decode all of a file, and say how much is intact",
                                       "  colwire check dump.native\n"
                                       "  colwire check dump.native --salvage",
                                       check);
  for (const Command<ExamineArguments>* command : {&show, &test}) {
    command->options.add_option("FILE", command->arguments->path, "A file, folder, pattern or URL")->required();
    add_input_options(command->options, command->arguments->input);
  }
  show.options.remove_option(show.options.get_option("--columns"));  // Shares are of the whole file.
  show.options.remove_option(show.options.get_option("--salvage"));
}

void add_diff_command(CLI::App& app, Action& chosen) {
  const Command<DiffArguments> command(app, chosen, "diff",
                                       "Compare the columns and rows of files or tables, in any order",
                                       "  colwire diff old.native new.native --key id\n"
                                       "  colwire diff events.csv clickhouse://localhost/db events\n"
                                       "  colwire diff http://old events http://new 'SELECT * FROM events FINAL'\n\n"
                                       "The status is 0 only if they are equal.",
                                       diff);
  CLI::App& flags = command.options;
  DiffArguments& arguments = *command.arguments;
  flags.add_option("SIDES", arguments.operands, "A and B, each FILE or URL TABLE_OR_SELECT")->required();
  flags
      .add_option("--key", arguments.options.key, "Rows that are alike in these columns are shown as one that changed")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
  flags.add_flag("--ignore-types", arguments.options.ignore_types,
                 "Columns of different types are equal if their values are");
  add_count(flags, "-n,--limit", "Show this many rows that differ (10)", arguments.options.max_shown_rows);
  add_count(flags, "--max-sort-bytes", "Memory for sorting; the rest goes to $TMPDIR (128 MiB)",
            arguments.options.max_sort_bytes);
  arguments.input.options.exact = true;
  add_input_options(flags, arguments.input);
  for (const char* loses_rows : {"--max-errors", "--rejects", "--salvage", "--allow-unconfirmed"}) {
    flags.remove_option(flags.get_option(loses_rows));
  }
}

void add_frames_commands(CLI::App& app, Action& chosen) {
  const Command<FramesArguments> pack(
      app, chosen, "compress", "Put any bytes into ClickHouse's compression frames",
      "  colwire compress dump.native dump.frames --compress zstd\n\n"
      "A name that ends in .gz, .zst or .lz4 means a standard file of that kind around the frames.",
      compress);
  const Command<FramesArguments> unpack(app, chosen, "decompress", "Take bytes out of compression frames",
                                        "  colwire decompress response.bin response.native\n"
                                        "  colwire decompress < all_1_1_0/price.bin | xxd",
                                        decompress);
  for (const Command<FramesArguments>* command : {&pack, &unpack}) {
    command->options.add_option("IN", command->arguments->from, "Standard input by default");
    command->options.add_option("OUT", command->arguments->to, "Standard output by default");
    add_threads(command->options, command->arguments->threads);
  }
  add_method(pack.options, pack.arguments->method);
  pack.options.add_option("--level", pack.arguments->level, "1 to 12 for lz4, 1 to 22 for zstd")->type_name("N");
  add_limits(unpack.options, unpack.arguments->limits);
}

void add_framing_commands(CLI::App& app, Action& chosen) {
  const Command<FramingArguments> wrap(app, chosen, "frame", "Put any bytes into the packets of an HTTP framing format",
                                       "  colwire frame --framing EventStream rows.csv rows.sse", frame);
  const Command<FramingArguments> unwrap(app, chosen, "unframe", "Take the result out of a framed HTTP response",
                                         "  colwire unframe --framing JSONEachPacketBase64 response.ndjson rows.native",
                                         unframe);
  for (const Command<FramingArguments>* command : {&wrap, &unwrap}) {
    FramingArguments& arguments = *command->arguments;
    command->options.add_option("IN", arguments.from, "Standard input by default");
    command->options.add_option("OUT", arguments.to, "Standard output by default");
    add_parsed(command->options, "--framing", "FRAMING",
               "EventStream, JSONEachPacketBase64, JSONEachPacketString or None",
               [&arguments](const std::string& name) { arguments.framing = parse_framing(name); })
        ->required();
  }
  add_allow_unconfirmed(unwrap.options, *unwrap.arguments);
  add_limits(unwrap.options, unwrap.arguments->limits);
}

void add_insert_options(CLI::App& command, InsertOptions& options) {
  command.add_flag("--create", options.create, "Make the table from the input's columns if it is missing");
  add_count(command, "--retries", "Try each batch again this often, and store it once", options.retries);
  command.add_flag("--accept-duplicates", options.accept_duplicates,
                   "Retry a batch that may be stored, although the table does not deduplicate");
}

void add_client_commands(CLI::App& app, Action& chosen) {
  const Command<QueryArguments> ask(
      app, chosen, "query", "Run statements on a server, and print or save their results",
      "  colwire query clickhouse://localhost 'SELECT {n:UInt8} + 1' --param n=7\n"
      "  colwire query clickhouse://localhost --queries-file schema.sql\n"
      "  CLICKHOUSE_PASSWORD=... colwire query https://me@host 'SELECT * FROM t' --output t.parquet",
      query);
  add_server_options(ask.options, ask.arguments->url, ask.arguments->options);
  QueryArguments& asked = *ask.arguments;
  CLI::Option* sql = add_parsed(ask.options, "SQL", "TEXT", "Statements with ; between them, or - for standard input",
                                [&asked](const std::string& text) { asked.sql = text; });
  add_parsed(ask.options, "--queries-file", "FILE", "Run the statements of this file, up to the first failure",
             [&asked](const std::string& path) { asked.queries_file = path; })
      ->excludes(sql);
  add_pairs(ask.options, "--param", "NAME=VALUE", "A value for {NAME:Type}", ask.arguments->options.params);
  add_pairs(ask.options, "--external", "TABLE=FILE", "A table for this query alone", ask.arguments->external_files);
  ask.options.add_option("-o,--output", ask.arguments->to, "The file to write, whole or not at all")->type_name("FILE");
  add_output_options(ask.options, ask.arguments->output, OtherFormats::left_to_server);
  add_threads(ask.options, ask.arguments->output.options.threads);
  add_limits(ask.options, ask.arguments->limits);

  const Command<InsertArguments> load(app, chosen, "insert", "Insert files into a table, matching columns by name",
                                      "  colwire insert clickhouse://localhost/db events part-*.parquet\n"
                                      "  colwire insert http://localhost db.events --input-format CSV < events.txt",
                                      insert);
  add_server_options(load.options, load.arguments->url, load.arguments->options.query);
  load.options.add_option("TABLE", load.arguments->table, "table or database.table")->required();
  load.options.add_option("FILE", load.arguments->from, "Files, folders, patterns or URLs; standard input by default");
  add_insert_options(load.options, load.arguments->options);
  add_input_options(load.options, load.arguments->input, OtherFormats::left_to_server);

  const Command<CopyTableArguments> move(
      app, chosen, "copy", "Copy a table or a query's rows from one server into a table of another",
      "  colwire copy clickhouse://old/db events clickhouse://new/db events --retries 10\n"
      "  colwire copy http://old 'SELECT * FROM events WHERE day = today()' http://new today --create",
      copy_table);
  CopyTableArguments& moved = *move.arguments;
  move.options.add_option("SOURCE_URL", moved.source_url, "With any settings for the source")->required();
  move.options.add_option("TABLE_OR_SELECT", moved.source, "What to read there")->required();
  add_server_options(move.options, moved.url, moved.options.query);
  move.options.add_option("TABLE", moved.table, "table or database.table")->required();
  add_insert_options(move.options, moved.options);
  move.options.add_flag("--round", moved.options.round, "Cut times and round numbers that are too precise");
  move.options.add_flag("--null-as-default", moved.options.null_as_default,
                        "A NULL becomes zero or empty where its column has neither NULL nor a DEFAULT");
  move.options.add_flag("--skip-unknown-columns", moved.options.skip_unknown_columns,
                        "Pass over columns that the table lacks");
  add_limits(move.options, moved.limits);
}

void add_serve_command(CLI::App& app, Action& chosen) {
  const Command<gateway::Options> command(
      app, chosen, "serve", "Answer ClickHouse's HTTP interface, with framing, for a server of any version",
      "  colwire serve --upstream clickhouse://localhost\n"
      "  curl 'localhost:8124/?framing_output_format=JSONEachPacketString' -d 'SELECT 1'",
      serve);
  CLI::App& flags = command.options;
  gateway::Options& options = *command.arguments;
  flags.add_option("--upstream", options.upstream, "clickhouse://host or clickhouses://host, with no login")
      ->type_name("URL")
      ->required();
  flags.add_option("--listen", options.listen, "Where to listen (127.0.0.1:8124)")->type_name("HOST:PORT");
  CLI::Option* certificate = flags.add_option("--tls-cert", options.tls_certificate, "Serve HTTPS with this PEM chain");
  CLI::Option* key = flags.add_option("--tls-key", options.tls_key, "The certificate's PEM key");
  certificate->type_name("FILE")->needs(key);
  key->type_name("FILE")->needs(certificate);
  flags.add_option("--allow-origin", options.origins, "A site whose pages may send queries; may be repeated")
      ->type_name("ORIGIN");
  flags.add_flag("!--no-access-log", options.access_log, "Do not log requests to standard error");

  flags.option_defaults()->group("Limits");
  add_count(flags, "--max-connections", "Clients at once (512)", options.max_connections);
  add_count(flags, "--max-header-bytes", "A request's URL and headers (256 KiB)", options.max_header_bytes);
  add_count(flags, "--max-sessions", "Sessions that have state (128)", options.max_sessions);
  add_count(flags, "--max-query-bytes", "A query, without an INSERT's data (1 MiB)", options.max_query_bytes);
  add_count(flags, "--max-held-insert-bytes", "An INSERT held for the server to parse (1 GiB)",
            options.max_held_insert_bytes);
  add_count(flags, "--max-held-bytes", "A response held for wait_end_of_query (1 GiB)", options.max_held_bytes);
  add_count(flags, "--idle-timeout", "Seconds that a client may stall (30)", options.idle_seconds);
  add_count(flags, "--drain-timeout", "Seconds that queries get after SIGTERM (30)", options.drain_seconds);
  add_limits(flags, options.limits);
}

/// To declare every flag takes longer than to read most files, so a command gets only those of its own family.
void add_commands(CLI::App& app, Action& chosen, std::string_view first_argument) {
  struct Family {
    std::vector<std::string_view> names;
    void (*add)(CLI::App&, Action&);
  };
  const std::vector<Family> families{{{"cat", "convert"}, add_copy_commands},
                                     {{"inspect", "check"}, add_examine_commands},
                                     {{"diff"}, add_diff_command},
                                     {{"compress", "decompress"}, add_frames_commands},
                                     {{"frame", "unframe"}, add_framing_commands},
                                     {{"query", "insert", "copy"}, add_client_commands},
                                     {{"serve"}, add_serve_command}};
  const auto is_named = [&](const Family& family) { return std::ranges::count(family.names, first_argument) != 0; };
  const bool needs_all = std::ranges::none_of(families, is_named);
  for (const Family& family : families) {
    if (needs_all || is_named(family)) family.add(app, chosen);
  }
}

ExitStatus print(std::string_view text) { return pour(*memory_source(text), *file_sink("-")); }

}  // namespace

ExitStatus run_command_line(int argc, char** argv) {
  CLI::App app("Reads and writes what ClickHouse puts on a wire.", "colwire");
  app.set_version_flag("--version", "colwire " COLWIRE_VERSION);
  app.footer(
      "Examples:\n"
      "  colwire cat dump.native --limit 10\n"
      "  colwire convert dump.native dump.csv --format CSVWithNames\n"
      "  colwire cat --help\n\n"
      "A file called - is standard input or output.\n"
      "Environment: CLICKHOUSE_PASSWORD is the password of a URL that has none.\n"
      "Exit status: 0 done, 1 bad data or a failed query, 2 bad usage.");
  app.get_formatter()->column_width(34);
  app.require_subcommand(0, 1);
  Action chosen;
  add_commands(app, chosen, argc > 1 ? argv[1] : "");
  Generator generate = nullptr;
  add_choice<Generator>(
      app, "--generate", "Print the man page, or completions for a shell",
      {{"man", man_page}, {"bash", bash_completions}, {"zsh", zsh_completions}, {"fish", fish_completions}}, generate);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return static_cast<ExitStatus>(app.exit(error));
    complain(fmt::format("{}\nTry --help.", error.what()));
    return bad_usage;
  }
  if (generate != nullptr) return print(generate(describe(app)));
  if (chosen) return chosen();
  std::fputs(app.help().c_str(), stderr);
  return bad_usage;
}

}  // namespace colwire::cli
