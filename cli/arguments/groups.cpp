#include "groups.hpp"

#include "base/time_zone.hpp"
#include "base/workers.hpp"
#include "values.hpp"

namespace colwire::cli {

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
  add_parsed(command, "--framing", "FRAMING", "It is an HTTP response in this framing_output_format",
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

void add_server_options(CLI::App& command, std::string& url, QueryOptions& options) {
  command.add_option("URL", url, "clickhouse://user:password@host/db; also clickhouses, http, https")->required();
  add_pairs(command, "--setting", "NAME=VALUE", "A ClickHouse setting", options.settings);
  command.add_option("--query-id", options.query_id, "Its name on the server (a random one)")->type_name("ID");
}

}  // namespace colwire::cli
