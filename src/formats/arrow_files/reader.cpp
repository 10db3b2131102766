// Parquet and Arrow files as blocks: which columns, and in which types.

#include <algorithm>
#include <utility>

#include "arrow/field.hpp"
#include "arrow/import.hpp"
#include "arrow/shape.hpp"
#include "base/fail.hpp"
#include "base/workers.hpp"
#include "cast/cast.hpp"
#include "cast/misfit.hpp"
#include "columns/spread.hpp"
#include "formats/arrow_files/file_reader.hpp"
#include "formats/format_table.hpp"
#include "formats/input/column_names.hpp"
#include "formats/input/renaming.hpp"
#include "types/schema_limits.hpp"

namespace colwire::formats {
namespace {

constexpr std::size_t most_block_rows = 65'536;

/// A column of the blocks, and the field that it comes from.
struct Wanted {
  Field field;
  int origin;
};

/// Only the columns that are read need a type of ClickHouse's.
std::vector<Wanted> in_own_types(const ArrowSchema& schema, const std::vector<std::string>& names,
                                 const InputOptions& options) {
  std::vector<Wanted> wanted;
  const auto add = [&](std::size_t origin) {
    const auto type = [&] { return arrow::own_type(*schema.children[origin], options.limits); };
    wanted.push_back({{names[origin], casting::in_field(names[origin], 0, type)}, static_cast<int>(origin)});
  };
  for (std::size_t i = 0; options.columns.empty() && i < names.size(); ++i) add(i);
  for (const std::string& name : options.columns) add(field_called(name, names));
  return wanted;
}

std::vector<Wanted> in_structure(const std::vector<std::string>& names, const InputOptions& options) {
  const Schema& structure = *options.structure;
  const bool passes_over = options.skip_unknown_columns || !options.columns.empty();
  std::vector<int> origins(structure.size(), -1);
  for (int origin = 0; const std::size_t column : ColumnNames(structure).match(names, passes_over)) {
    if (column != no_column) origins[column] = origin;
    ++origin;
  }
  std::vector<Wanted> wanted;
  const auto add = [&](std::size_t column) {
    const bool is_left_to_server = options.on_missing && options.columns.empty();
    if (origins[column] < 0 && is_left_to_server) return;
    const Field& field = structure[column];
    wanted.push_back({field, origins[column] >= 0 ? origins[column] : field_called(field.name, names)});
  };
  for (std::size_t i = 0; options.columns.empty() && i < structure.size(); ++i) add(i);
  for (const std::string& name : options.columns) {
    const std::optional<std::size_t> column = structure.find(name);
    if (!column) fail(ErrorCode::invalid_argument, "the structure has no column {}", excerpt(name));
    add(*column);
  }
  return wanted;
}

/// Parquet mostly stores such strings as a dictionary, and then only its entries need to be hashed.
bool reads_as_dictionary(const ArrowSchema& field, const Type& type) {
  const bool is_text = std::string_view("uUzZ").find(field.format[0]) != std::string_view::npos;
  return is_text && type.layout() == Layout::dictionary && type.child(0).kind() == TypeKind::string;
}

class ArrowFileBlocks final : public BlockSource {
 public:
  ArrowFileBlocks(std::unique_ptr<Source> source, InputOptions options)
      : name_(source->name()), source_(std::move(source)), options_(std::move(options)) {}

  std::optional<Block> next() override try {
    if (!file_) return start();
    while (!batch_ || row_ == static_cast<std::size_t>(batch_->length)) {
      if (!advance()) return std::nullopt;
    }
    while (true) {
      const std::size_t count = std::min(block_rows_, static_cast<std::size_t>(batch_->length) - row_);
      const arrow::Values rows(file_->selected_schema(), *batch_, row_, count, batch_);
      try {
        Block block = block_of(rows);
        row_ += count;
        return block;
      } catch (const Error& error) {
        if (!arrow::calls_for_fewer_rows(error, rows)) throw;
        block_rows_ = count / 2;
      }
    }
  } catch (const Error& error) {
    throw error.within({.source = name_});
  }

  std::string name() const override { return name_; }

 private:
  Block start() {
    file_.emplace(std::move(source_), options_);
    const ArrowSchema& all = file_->schema();
    types::check_column_count(all.n_children, options_.limits);
    const std::vector<std::string> names = renamed(arrow::names_of_fields(all), options_);
    const std::vector<Wanted> wanted =
        options_.structure ? in_structure(names, options_) : in_own_types(all, names, options_);
    std::vector<Field> fields;
    std::vector<int> origins;
    std::vector<int> dictionaries;
    for (const auto& [field, origin] : wanted) {
      fields.push_back(field);
      origins.push_back(origin);
      if (reads_as_dictionary(*all.children[origin], field.type)) dictionaries.push_back(origin);
    }
    schema_ = Schema(std::move(fields));
    types::check_column_cost(schema_, options_.limits);
    places_ = file_->select(origins, dictionaries);
    arrow::check_schema(file_->selected_schema(), options_.limits);
    return Block::empty(schema_);
  }

  /// Another thread decodes each batch while this one converts the one before.
  bool advance() {
    if (std::exchange(is_reading_ahead_, false)) {
      workers_.wait_for_oldest();
      batch_ = std::move(ahead_);
    } else {
      batch_ = file_->next();
    }
    row_ = 0;
    is_reading_ahead_ = batch_ && thread_count(options_.threads) > 1 && !file_->is_stream();
    if (is_reading_ahead_) workers_.submit([this] { ahead_ = file_->next(); });
    return batch_ != nullptr;
  }

  Block block_of(const arrow::Values& batch) {
    const casting::Policy policy(
        CastOptions{options_.timezone, options_.round, options_.null_as_default, options_.limits});
    std::vector<Column> columns(schema_.size());
    std::vector<Buffer> missing(schema_.size());
    const arrow::FieldsToRead fields{schema_, places_, options_.limits, options_.threads};
    arrow::for_each_field(batch, fields, rows_, [&](std::size_t i, const Column& given) {
      const Field& field = schema_[i];
      if (takes_default_for_null(field)) missing[i] = nulls_of(given);
      if (missing[i].view().find('\1') == std::string_view::npos) missing[i] = {};
      columns[i] = casting::cast_around_gaps(given, missing[i].as<std::uint8_t>(), field, policy, rows_);
    });
    for (std::size_t i = 0; i < missing.size(); ++i) {
      if (!missing[i].empty()) options_.on_missing(schema_[i].name, missing[i].as<std::uint8_t>());
    }
    rows_ += batch.size();
    return {schema_, std::move(columns)};
  }

  bool takes_default_for_null(const Field& field) const {
    return options_.on_missing && options_.optional_columns.contains(field.name) && !field.type.admits_null();
  }

  std::string name_;
  std::unique_ptr<Source> source_;  // Until the first block is asked for.
  InputOptions options_;
  std::optional<ArrowFileReader> file_;
  Schema schema_;
  std::vector<std::size_t> places_;  // Of each column, among the selected fields.

  std::shared_ptr<arrow::Owned<ArrowArray>> batch_;
  std::size_t row_ = 0;  // The next of `batch_`.
  std::size_t block_rows_ = most_block_rows;
  std::uint64_t rows_ = 0;

  std::shared_ptr<arrow::Owned<ArrowArray>> ahead_;
  bool is_reading_ahead_ = false;
  Workers workers_{thread_count(options_.threads)};
};

}  // namespace

Reader open_arrow_file(std::unique_ptr<Source> source, InputOptions options, FormatIs /*format_is*/) {
  return Reader(std::make_unique<ArrowFileBlocks>(std::move(source), std::move(options)));
}

}  // namespace colwire::formats
