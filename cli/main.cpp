// The command line. CLI11 is slow to compile, so no other file includes it.

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <functional>
#include <map>

#include "base/fail.hpp"
#include "base/time_zone.hpp"
#include "base/workers.hpp"
#include "commands.hpp"
#include "serve.hpp"
#include "server_commands.hpp"

namespace colwire::cli {
namespace {

using Action = std::function<ExitStatus()>;

/// An option whose text is given to `store`. Whatever that throws is the user's mistake.
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& value_name,
                        const std::string& help, std::function<void(const std::string&)> store) {
  const auto checked = [name, store = std::move(store)](const std::string& text) {
    try {
      store(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.reason());
    }
  };
  return command.add_option_function<std::string>(name, checked, help)->type_name(value_name);
}

/// An option that takes one of a few words, in any letter case.
template <typename Value, typename Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, const std::string& help,
                        const std::map<std::string, Value>& choices, Target& target) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  return add_parsed(command, name, words, help, [choices, words, &target](const std::string& text) {
    const auto choice = choices.find(CLI::detail::to_lower(text));
    if (choice == choices.end()) fail(ErrorCode::invalid_argument, "expected {}, found {}", words, excerpt(text));
    target = choice->second;
  });
}

/// Decimal digits only: CLI11 would take `-1` as a huge count, and `010` as 8.
template <typename Target>
CLI::Option* add_count(CLI::App& command, const std::string& name, const std::string& help, Target& target) {
  return add_parsed(command, name, "N", help, [&target](const std::string& text) {
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || end != text.data() + text.size()) {
      fail(ErrorCode::invalid_argument, "expected a whole number, found {}", excerpt(text));
    }
    target = count;
  });
}

CLI::Option* add_delimiter(CLI::App& command, const std::string& name, const std::string& help, char& target) {
  return add_parsed(command, name, "CHAR", help, [&target](const std::string& text) {
    if (text != "\\t" && text.size() != 1)
      fail(ErrorCode::invalid_argument, "expected one character, found {}", excerpt(text));
    target = text == "\\t" ? '\t' : text.front();
  });
}

void add_threads(CLI::App& command, unsigned& threads) {
  threads = 0;
  command.add_option("--threads", threads, "To compress, decompress and print with (one for each core)")
      ->check(CLI::Range(1U, most_threads).description(""))
      ->group("Options")
      ->type_name("N");
}

const std::map<std::string, Compression>& compressions() {
  static const std::map<std::string, Compression> by_name{
      {"lz4", Compression::lz4}, {"zstd", Compression::zstd}, {"none", Compression::none}};
  return by_name;
}

void add_limits(CLI::App& command, Limits& limits) {
  command.option_defaults()->group("Limits");
  add_count(command, "--max-block-bytes", "Memory for one decoded block (2 GiB)", limits.max_block_bytes);
  add_count(command, "--max-string-bytes", "One String value (1 GiB)", limits.max_string_bytes);
  add_count(command, "--max-frame-bytes", "One compression frame or packet (1 GiB)", limits.max_frame_bytes);
  add_count(command, "--max-type-bytes", "One type, column name or JSON path (16 MiB)", limits.max_type_bytes);
  add_count(command, "--max-line-bytes", "One row of text (1 GiB)", limits.max_line_bytes);
  add_count(command, "--max-depth", "Types or values within each other (200)", limits.max_depth);
}

void add_allow_unconfirmed(CLI::App& command, ResponseArguments& response) {
  command.add_flag("--allow-unconfirmed", response.allow_unconfirmed,
                   "Accept a framed response that ends as an empty result does");
}

void add_input_options(CLI::App& command, InputArguments& input) {
  formats::InputOptions& options = input.options;
  command.option_defaults()->group("Input");
  add_parsed(command, "--input-format", "FORMAT", "By default the extension decides, and failing that it is Native",
             [&](const std::string& name) { options.format = formats::Format::parse(name); });
  add_parsed(command, "--structure", "COLUMNS", "Names and types for text or Buffers: 'id UInt64, name String'",
             [&](const std::string& text) { options.structure = Schema::parse(text); });
  command.add_option("--columns", options.columns, "Only these columns, in this order")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
  add_count(command, "--revision", "The protocol revision that it was written at (0)", options.native.revision);
  command.add_flag("--binary-types", options.native.binary_types, "Its types are in the binary encoding");
  command.add_flag("--compressed", options.native.compressed, "It is in compression frames, as with compress=1");
  add_parsed(command, "--framing", "NAME", "It is an HTTP response in this framing_output_format",
             [&](const std::string& name) { input.framing = parse_framing(name); });
  add_allow_unconfirmed(command, input);
  command.add_flag("--salvage", input.salvage, "Go on after damage, and report what is lost");
  add_parsed(command, "--timezone", "ZONE", "For times whose type has no zone (this machine's)",
             [&](const std::string& name) {
               TimeZone::load(name);  // Refuses a misspelt one now, not only if a column needs it.
               options.timezone = name;
             });
  add_delimiter(command, "--delimiter", "Between the fields of CSV (,)", options.csv_delimiter);
  command.add_flag("--decimal-comma", options.decimal_comma, "Its numbers are written as 1,5");
  command.add_flag_callback(
      "--day-first", [&] { options.day_first = true; }, "01/02/2024 is the first of February");
  command
      .add_flag_callback(
          "--month-first", [&] { options.day_first = false; }, "01/02/2024 is the second of January")
      ->excludes("--day-first");
  command.add_flag("--skip-unknown-columns", options.skip_unknown_columns, "Pass over what the structure lacks");
  add_threads(command, options.threads);
  add_limits(command, options.limits);
}

void add_output_options(CLI::App& command, OutputArguments& output) {
  formats::OutputOptions& options = output.options;
  command.option_defaults()->group("Output");
  add_parsed(command, "-f,--format", "FORMAT", "Native, Pretty, Vertical, TSV, CSVWithNames, JSONEachRow, ...",
             [&](const std::string& name) { options.format = formats::Format::parse(name); });
  add_choice(command, "--compress", "Write compression frames", compressions(), options.native.compression);
  add_count(command, "--out-revision", "The protocol revision to write (0, which files need)", options.native.revision);
  command.add_flag("--out-binary-types", options.native.binary_types, "Write types in the binary encoding");
  add_choice<DynamicLayout>(
      command, "--dynamic-layout", "Of Dynamic and JSON (as a server would at that revision)",
      {{"v1", DynamicLayout::v1}, {"v2", DynamicLayout::v2}, {"flattened", DynamicLayout::flattened}},
      options.native.dynamic_layout);
  command.add_flag("--json-as-string", options.native.json_as_string, "Write JSON columns as their text");
  command.add_flag("--sparse", options.native.choose_sparse, "Write columns sparse where that is smaller (54465 on)");
  add_delimiter(command, "--out-delimiter", "Between the fields of CSV (,)", options.csv_delimiter);
  command.add_flag("--defuse-formulas", options.defuse_formulas, "Keep spreadsheets from running text in CSV and TSV");
}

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
  cat.options.add_option("FILE", cat.arguments->from, "Files with the same columns; standard input by default");

  const Command<CopyArguments> convert(app, chosen, "convert", "Write a file in another format, whole or not at all",
                                       "  colwire convert dump.native dump.csv.gz --format CSVWithNames\n"
                                       "  colwire convert events.jsonl events.native\n"
                                       "  colwire convert dump.native small.native --compress zstd\n\n"
                                       "As in ClickHouse, .csv and .tsv get no header unless --format asks for one.",
                                       run);
  convert.options.add_option("IN", convert.arguments->from.front(), "The file to read")->required();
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
    command->options.add_option("FILE", command->arguments->path, "The file to read")->required();
    add_input_options(command->options, command->arguments->input);
  }
  show.options.remove_option(show.options.get_option("--columns"));  // Shares are of the whole file.
  show.options.remove_option(show.options.get_option("--salvage"));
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
  add_choice(pack.options, "--compress", "The method (lz4)", compressions(), pack.arguments->method);
  pack.options.add_option("--level", pack.arguments->level, "1 to 12 for lz4, 1 to 22 for zstd");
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
    add_parsed(command->options, "--framing", "NAME", "EventStream, JSONEachPacketBase64, JSONEachPacketString or None",
               [&arguments](const std::string& name) { arguments.framing = parse_framing(name); })
        ->required();
  }
  add_allow_unconfirmed(unwrap.options, *unwrap.arguments);
}

/// An option that may be repeated.
void add_pairs(CLI::App& command, const std::string& name, const std::string& value_name, const std::string& help,
               std::map<std::string, std::string>& target) {
  const auto store = [name, value_name, &target](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t sign = pair.find('=');
      if (sign == std::string::npos) throw CLI::ValidationError(name, "expected " + value_name);
      target[pair.substr(0, sign)] = pair.substr(sign + 1);
    }
  };
  command.add_option_function<std::vector<std::string>>(name, store, help)
      ->allow_extra_args(false)
      ->type_name(value_name);
}

void add_server_options(CLI::App& command, std::string& url, QueryOptions& options) {
  command.add_option("URL", url, "clickhouse://user:password@host/db; also clickhouses, http, https")->required();
  add_pairs(command, "--setting", "NAME=VALUE", "A ClickHouse setting", options.settings);
  command.add_option("--query-id", options.query_id, "Its name on the server (a random one)");
}

void add_client_commands(CLI::App& app, Action& chosen) {
  const Command<QueryArguments> ask(
      app, chosen, "query", "Run a statement on a server, and print or save its result",
      "  colwire query clickhouse://localhost 'SELECT {n:UInt8} + 1' --param n=7\n"
      "  CLICKHOUSE_PASSWORD=... colwire query https://me@host 'SELECT * FROM t' --output t.native",
      query);
  add_server_options(ask.options, ask.arguments->url, ask.arguments->options);
  ask.options.add_option("SQL", ask.arguments->sql, "The statement, or - for standard input")->required();
  add_pairs(ask.options, "--param", "NAME=VALUE", "A value for {NAME:Type}", ask.arguments->options.params);
  add_pairs(ask.options, "--external", "TABLE=FILE", "A table for this query alone (TCP)",
            ask.arguments->external_files);
  ask.options.add_option("-o,--output", ask.arguments->to, "The file to write, whole or not at all")->type_name("FILE");
  add_output_options(ask.options, ask.arguments->output);
  add_threads(ask.options, ask.arguments->output.options.threads);
  add_limits(ask.options, ask.arguments->limits);

  const Command<InsertArguments> load(app, chosen, "insert", "Insert a file into a table, matching columns by name",
                                      "  colwire insert clickhouse://localhost/db events dump.native\n"
                                      "  colwire insert http://localhost db.events --input-format CSV < events.txt",
                                      insert);
  add_server_options(load.options, load.arguments->url, load.arguments->options);
  load.options.add_option("TABLE", load.arguments->table, "table or database.table")->required();
  load.options.add_option("FILE", load.arguments->from, "Standard input by default");
  add_input_options(load.options, load.arguments->input);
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
  add_count(flags, "--max-query-bytes", "A query; longer INSERTs are streamed (1 MiB)", options.max_query_bytes);
  add_count(flags, "--max-held-bytes", "A response held for wait_end_of_query (1 GiB)", options.max_held_bytes);
  add_count(flags, "--idle-timeout", "Seconds that a client may stall (30)", options.idle_seconds);
  add_count(flags, "--drain-timeout", "Seconds that queries get after SIGTERM (30)", options.drain_seconds);
  add_limits(flags, options.limits);
}

ExitStatus run(int argc, char** argv) {
  CLI::App app("Reads and writes what ClickHouse puts on a wire.", "colwire");
  app.set_version_flag("--version", "colwire " COLWIRE_VERSION);
  app.footer(
      "Examples:\n"
      "  colwire cat dump.native --limit 10\n"
      "  colwire convert dump.native dump.csv --format CSVWithNames\n"
      "  colwire cat --help\n\n"
      "A file called - is standard input or output.\n"
      "Exit status: 0 done, 1 bad data or a failed query, 2 bad usage.");
  app.get_formatter()->column_width(34);
  app.require_subcommand(0, 1);
  Action chosen;
  add_copy_commands(app, chosen);
  add_examine_commands(app, chosen);
  add_frames_commands(app, chosen);
  add_framing_commands(app, chosen);
  add_client_commands(app, chosen);
  add_serve_command(app, chosen);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return static_cast<ExitStatus>(app.exit(error));
    complain(fmt::format("{}\nTry --help.", error.what()));
    return bad_usage;
  }
  if (chosen) return chosen();
  std::fputs(app.help().c_str(), stderr);
  return bad_usage;
}

}  // namespace
}  // namespace colwire::cli

int main(int argc, char** argv) {
  namespace cli = colwire::cli;
  std::signal(SIGPIPE, SIG_DFL);  // A reader that has seen enough, as `head` has, ends us quietly.
  try {
    return cli::run(argc, argv);
  } catch (const colwire::Error& error) {
    cli::complain(error.what());
    return error.code() == colwire::ErrorCode::invalid_argument ? cli::bad_usage : cli::bad_data;
  } catch (const std::exception& error) {
    cli::complain(error.what());
    return cli::bad_data;
  }
}
