#include "formats/input/block_filler.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "formats/input/column_names.hpp"
#include "types/schema_limits.hpp"

namespace colwire::formats {
namespace {

constexpr std::size_t block_rows = 65'409;  // As in ClickHouse.
constexpr std::uint64_t block_bytes = std::uint64_t{8} << 20;

}  // namespace

BlockFiller::BlockFiller(std::unique_ptr<Source> source, InputOptions options)
    : options_(std::move(options)), window_(std::move(source), options_), budget_(options_.limits.max_block_bytes) {}

std::optional<Block> BlockFiller::next() {
  const bool first = !std::exchange(started_, true);
  try {
    if (first) select(start());
    if (!ended_ && !failure_) {
      if (std::optional<Block> block = first ? std::nullopt : ready_block()) return block;
      fill();
    }
  } catch (const Error& error) {
    failure_ = window_.error_at(window_.bytes().data(), error);
    drop_partial_row();
  }
  if ((ended_ || failure_) && !std::exchange(has_told_end_, true)) end_input();
  if (rows_ != 0) return finish();
  if (failure_) throw Error(*failure_);
  return first && !schema_.empty() ? std::optional(Block::empty(schema_)) : std::nullopt;
}

void BlockFiller::select(const Schema& all) {
  ended_ = all.empty();
  if (ended_) return;
  types::check_column_cost(all, options_.limits);
  if (options_.columns.empty()) selected_ = in_order(all.size());
  const ColumnNames names(options_.columns.empty() ? Schema() : all);
  for (const std::string& name : options_.columns) {
    const std::size_t column = names.find(name);
    selected_.push_back(column != no_column && all[column].name == name ? column : all.index_of(name));
  }
  builders_.resize(all.size());
  std::vector<Field> fields;
  for (const std::size_t column : selected_) {
    fields.push_back(all[column]);
    builders_[column] = std::make_unique<Builder>(all[column].type);
  }
  schema_ = Schema(std::move(fields));
}

bool BlockFiller::is_block_full(std::uint64_t bytes) {
  return bytes >= std::min(block_bytes, options_.limits.max_block_bytes / 8);
}

void BlockFiller::fill() {
  budget_.reset();
  while (!ended_ && rows_ < block_rows && (rows_ == 0 || !is_block_full(budget_.used()))) {
    bool has_more = false;
    {
      const Budget::Scope scope(budget_);
      has_more = append_rows(block_rows - rows_);
    }
    ended_ = !has_more && !window_.extend();
  }
  if (ended_) end_rows();
}

void BlockFiller::drop_partial_row() {
  for (const auto& column : builders_) {
    if (column) column->truncate(rows_);
  }
}

Block BlockFiller::finish() {
  std::vector<std::optional<Column>> finished(builders_.size());  // A column can be asked for twice.
  std::vector<Column> columns;
  columns.reserve(selected_.size());
  for (const std::size_t column : selected_) {
    if (!finished[column]) finished[column] = builders_[column]->finish();
    columns.push_back(*finished[column]);
  }
  end_block();
  rows_ = 0;
  return {schema_, std::move(columns)};
}

}  // namespace colwire::formats
