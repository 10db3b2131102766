// `insert`.

#include <fmt/core.h>

#include "formats/input/column_names.hpp"
#include "server_commands.hpp"

namespace colwire::cli {
namespace {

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

}  // namespace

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
