#include "locations/partitions.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "cast/cast.hpp"
#include "client/url.hpp"
#include "columns/builder.hpp"
#include "columns/cell.hpp"
#include "formats/input/column_names.hpp"
#include "types/make_type.hpp"

namespace colwire::locations {
namespace {

using formats::ColumnNames;
using formats::InputOptions;
using formats::no_column;

constexpr std::string_view null_partition = "__HIVE_DEFAULT_PARTITION__";

std::string unescaped_name(std::string_view name) {
  return client::try_percent_decode(name).value_or(std::string(name));
}

/// One row.
Column value_of(const Partition& partition) {
  Builder text(types::plain(TypeKind::string));
  if (partition.value) text.append_bytes(*partition.value);
  const std::uint8_t is_null = partition.value ? 0 : 1;
  return casting::convert_between_nulls(text.finish(), {&is_null, 1}, types::nullable(text.type()), {});
}

bool is_written_as(const Partition& partition, const Type& type) try {
  if (!partition.value) return true;
  return bytes_at(cast(cast(value_of(partition), type), types::plain(TypeKind::string)), 0) == *partition.value;
} catch (const Error&) {
  return false;
}

Type partition_type(std::span<const InputFile> files, std::size_t place, PartitionsAre partitions_are) {
  Type type = types::plain(TypeKind::string);
  for (const TypeKind kind : {TypeKind::date32, TypeKind::int64}) {
    const auto fits = [&](const InputFile& file) { return is_written_as(file.partitions[place], types::plain(kind)); };
    if (partitions_are == PartitionsAre::typed && std::ranges::all_of(files, fits)) type = types::plain(kind);
  }
  const auto is_null = [place](const InputFile& file) { return !file.partitions[place].value; };
  return std::ranges::any_of(files, is_null) ? types::nullable(type) : type;
}

std::string keys_of(const InputFile& file) {
  std::string keys;
  for (const Partition& partition : file.partitions) keys += partition.key + "=/";
  return keys.empty() ? "none" : keys;
}

/// A column that has one value.
struct Constant {
  Field field;
  Column value;
};

class PartitionedBlocks final : public BlockSource {
 public:
  /// `order` has the columns' names. If it is empty the constants come last, but for those that the file has.
  PartitionedBlocks(Reader reader, std::string name, std::vector<Constant> constants, std::vector<std::string> order)
      : reader_(std::move(reader)),
        name_(std::move(name)),
        constants_(std::move(constants)),
        order_(std::move(order)) {}

  std::optional<Block> next() override {
    std::optional<Block> block = reader_.next_including_empty();
    if (!block || block->schema().empty()) return block;
    if (schema_.empty()) arrange(block->schema());
    const std::vector<std::uint64_t> first_row(block->rows());
    std::vector<Column> columns;
    for (const std::size_t place : places_) {
      const std::size_t own = block->schema().size();
      columns.push_back(place < own ? block->column(place) : constants_[place - own].value.take(first_row));
    }
    return Block(schema_, std::move(columns));
  }

  std::string name() const override { return name_; }

 private:
  void arrange(const Schema& own) {
    std::erase_if(constants_, [&](const Constant& constant) { return own.find(constant.field.name).has_value(); });
    std::vector<Field> all(own.begin(), own.end());
    for (const Constant& constant : constants_) all.push_back(constant.field);
    if (order_.empty()) places_ = formats::in_order(all.size());
    const Schema names(all);
    for (const std::string& name : order_) places_.push_back(names.find(name).value());
    std::vector<Field> fields;
    for (const std::size_t place : places_) fields.push_back(all[place]);
    schema_ = Schema(std::move(fields));
  }

  Reader reader_;
  std::string name_;
  std::vector<Constant> constants_;
  std::vector<std::string> order_;
  Schema schema_;
  std::vector<std::size_t> places_;  // Among the file's columns and then the constants.
};

/// The columns that the file names by itself. A reader must be told of none that it would not find.
Schema own_columns(const InputFile& file, InputOptions options) try {
  options.structure.reset();
  options.optional_columns.clear();
  options.columns.clear();
  options.rejects.clear();
  options.on_doubt = nullptr;
  options.on_warning = nullptr;
  options.on_missing = nullptr;
  options.native.on_block = nullptr;
  if (options.on_loss) options.on_loss = [](const Loss& /*loss*/) {};
  return open_file_as_blocks(file, std::move(options)).schema();
} catch (const Error& error) {
  if (error.code() == ErrorCode::io || error.code() == ErrorCode::timeout) throw;
  return {};  // It cannot be read without a structure, or the real reading will fail too.
}

Schema without_column(const Schema& schema, std::size_t column) {
  std::vector<Field> fields(schema.begin(), schema.end());
  fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(column));
  return Schema(std::move(fields));
}

}  // namespace

std::vector<Partition> partitions_in(std::string_view path) {
  std::vector<Partition> partitions;
  while (path.find('/') != std::string_view::npos) {
    std::string_view value = take_until(path, '/');
    if (value.starts_with('=') || value.find('=') == std::string_view::npos) continue;
    std::string key = unescaped_name(take_until(value, '='));
    std::erase_if(partitions, [&](const Partition& outer) { return outer.key == key; });
    partitions.push_back(
        {std::move(key), value != null_partition ? std::optional(unescaped_name(value)) : std::nullopt});
  }
  return partitions;
}

Schema partition_columns(std::span<const InputFile> files, PartitionsAre partitions_are) {
  const InputFile& first = files.front();
  for (const InputFile& file : files) {
    if (keys_of(file) == keys_of(first)) continue;
    throw Error(ErrorCode::type_mismatch,
                fmt::format("expected the folders {} as of {}, found {}", keys_of(first), first.name, keys_of(file)),
                {.source = file.name});
  }
  std::vector<Field> fields;
  for (const Partition& partition : first.partitions) {
    fields.push_back({partition.key, partition_type(files, fields.size(), partitions_are)});
  }
  return Schema(std::move(fields));
}

Reader open_with_partitions(const InputFile& file, const Schema& columns, InputOptions options) {
  if (columns.empty()) return open_file_as_blocks(file, std::move(options));
  std::vector<std::string> order = options.columns;
  const bool has_structure = options.structure.has_value();
  const bool is_for_table = static_cast<bool>(options.on_missing);  // The insert does its own matching and casting.
  const bool is_told_columns = has_structure || !order.empty();
  const ColumnNames own(is_told_columns ? own_columns(file, options) : Schema());

  std::vector<Constant> constants;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Field field = columns[i];
    if (const auto renamed = options.rename.find(field.name); renamed != options.rename.end())
      field.name = renamed->second;
    if (own.find(field.name) != no_column) continue;
    options.rename.erase(columns[i].name);
    const std::size_t listed = has_structure ? ColumnNames(*options.structure).find(field.name) : no_column;
    if (listed != no_column) {
      field = {(*options.structure)[listed].name, is_for_table ? field.type : (*options.structure)[listed].type};
      options.structure = without_column(*options.structure, listed);
      options.optional_columns.erase(field.name);
    }
    const bool is_unwanted = order.empty() ? has_structure && listed == no_column && options.skip_unknown_columns
                                           : std::erase(options.columns, field.name) == 0;
    if (is_unwanted) continue;
    try {
      const casting::Policy policy(
          CastOptions{options.timezone, options.round, options.null_as_default, options.limits});
      constants.push_back({field, casting::cast_field(value_of(file.partitions[i]), field, policy)});
    } catch (const Error& error) {
      throw error.within({.source = file.name});
    }
  }
  Reader reader = open_file_as_blocks(file, std::move(options));
  return Reader(
      std::make_unique<PartitionedBlocks>(std::move(reader), file.name, std::move(constants), std::move(order)));
}

}  // namespace colwire::locations
