// `query` and `insert`.

#include <fmt/core.h>

#include <csignal>

#include "client/statement.hpp"
#include "formats/input/column_names.hpp"
#include "server_commands.hpp"

namespace colwire::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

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

Client connect(std::string_view url, const Limits& limits) {
  ClientOptions options = ClientOptions::from_url(url);
  options.limits = limits;
  return Client(std::move(options));
}

std::string read_statement(const std::string& argument) {
  if (argument != "-") return argument;
  std::string sql;
  const std::unique_ptr<Source> source = file_source("-");
  for (std::string_view bytes; !(bytes = source->read()).empty();) sql += bytes;
  return sql;
}

std::vector<Block> read_table(const std::string& path) {
  Reader reader = formats::open(path);
  std::vector<Block> blocks{Block::empty(reader.schema())};
  while (std::optional<Block> block = reader.next()) blocks.push_back(std::move(*block));
  return blocks;
}

void write_result(Result& result, const QueryArguments& arguments, ProgressLine& line) {
  const QueryInfo& info = result.info();
  OutputArguments output = arguments.output;
  if (!output.options.format && !info.format.empty()) output.options.format = formats::Format::parse(info.format);
  output.options.timezone = info.timezone;
  output.options.statistics = [&info]() -> formats::Statistics {
    return {std::chrono::nanoseconds(info.progress.elapsed_ns), info.progress.read_rows, info.progress.read_bytes,
            info.rows_before_limit, info.rows_before_aggregation};
  };
  Writer writer = create_output(arguments.to, result.schema(), output);
  while (const std::optional<Block> block = result.next()) {
    if (arguments.to == "-") line.wipe();
    writer.write(*block);
  }
  line.wipe();
  if (const std::optional<Block> totals = result.totals()) writer.write_totals(*totals);
  if (const std::optional<Block> extremes = result.extremes()) writer.write_extremes(*extremes);
  writer.finish();
}

// Text takes the table's types. Binary formats that have their own are converted afterwards.
InputArguments reading_for(const TableInfo& table, const InsertArguments& arguments) {
  InputArguments input = arguments.input;
  formats::InputOptions& options = input.options;
  if (options.timezone.empty()) options.timezone = table.timezone;
  const formats::Format typed_rows{formats::Family::row_binary, formats::Header::names_and_types};
  if (options.structure || input_format(arguments.from, input) == typed_rows) return input;
  options.structure = table.schema;
  options.optional_columns = table.with_default;
  return input;
}

/// Native and its like have their own names and types. These find their columns of the table as a header's names do.
class Placement {
 public:
  Placement(const Schema& file, const Schema& table, bool skip_unknown) {
    std::vector<std::string> names;
    for (const Field& field : file) names.push_back(field.name);
    const formats::ColumnNames known(table);
    std::vector<Field> fields;
    for (std::size_t place = 0; place < file.size(); ++place) {
      // The server judges a name that `describe` leaves out, such as that of an EPHEMERAL column.
      const std::size_t column = known.find(names[place]);
      if (column == formats::no_column && skip_unknown) continue;
      fields.push_back({column == formats::no_column ? names[place] : table[column].name, file[place].type});
      places_.push_back(place);
    }
    known.match(names, /*skip_unknown=*/true);  // Refuses a column that is named twice, and a file with none.
    schema_ = Schema(std::move(fields));
  }

  const Schema& schema() const { return schema_; }

  Block of(const Block& block) const {
    std::vector<Column> columns;
    columns.reserve(places_.size());
    for (const std::size_t place : places_) columns.push_back(block.column(place));
    return {schema_, std::move(columns)};
  }

 private:
  Schema schema_;
  std::vector<std::size_t> places_;
};

/// The result arrives as blocks, so the server never uses these.
void warn_of_format_settings(const Settings& settings) {
  for (const auto& [name, value] : settings) {
    const bool for_text = name.starts_with("output_format_") || name.starts_with("format_csv_") ||
                          name.starts_with("format_tsv_") || name.ends_with("_output_format");
    if (for_text && !name.starts_with("output_format_native_")) {
      complain(fmt::format("the setting {} does not change what colwire writes; --help lists its own options", name));
    }
  }
}

}  // namespace

ExitStatus query(const QueryArguments& arguments) {
  const Client client = connect(arguments.url, arguments.limits);
  const std::string sql = read_statement(arguments.sql);
  QueryOptions options = arguments.options;
  for (const auto& [name, path] : arguments.external_files) options.external_tables[name] = read_table(path);

  const DeferredInterrupt interrupt;
  ProgressLine line(true);
  Progress latest;
  options.on_progress = [&latest](const Progress& progress) { latest = progress; };
  options.on_log = [&line](const LogEntry& entry) {
    line.wipe();
    show_log(entry);
  };
  options.on_wait = [&] {
    DeferredInterrupt::check();
    if (line.is_due()) draw(line, latest);
  };
  Result result = client.query(sql, std::move(options));
  if (!result.schema().empty()) {
    line.wipe();
    warn_of_format_settings(arguments.options.settings);
    warn_of_format_settings(client::Statement(sql).settings);
  }
  if (!result.schema().empty() || arguments.to != "-") write_result(result, arguments, line);
  return success;
}

// Ctrl-C needs no care here: an INSERT ends with its connection.
ExitStatus insert(const InsertArguments& arguments) {
  const Client client = connect(arguments.url, arguments.input.options.limits);
  const TableInfo table = client.describe(arguments.table, {.settings = arguments.options.settings});
  FileProgress progress({&arguments.from, 1});
  Reader reader = open_input(arguments.from, reading_for(table, arguments), progress);
  std::optional<Block> block = reader.next();
  if (!block) return status_after(arguments.input);

  const Placement placement(block->schema(), table.schema, arguments.input.options.skip_unknown_columns);
  std::vector<std::string> columns;
  for (const Field& field : placement.schema()) columns.push_back(field.name);
  QueryOptions options = arguments.options;
  options.on_log = [&progress](const LogEntry& entry) {
    progress.wipe();
    show_log(entry);
  };
  Insert writer = client.insert(arguments.table, columns, std::move(options));
  std::uint64_t sent = 0;
  try {
    for (; block; block = reader.next()) {
      const Block matched = match_columns(placement.of(*block), writer.schema());
      sent += matched.rows();
      writer.write(matched);
    }
    writer.finish();
  } catch (const Error&) {
    progress.wipe();
    if (sent != 0) complain(fmt::format("the INSERT failed; the table may hold some of its first {} rows", sent));
    throw;
  }
  return status_after(arguments.input);
}

}  // namespace colwire::cli
