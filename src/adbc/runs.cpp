#include "adbc/runs.hpp"

#include <deque>
#include <utility>

#include "adbc/status.hpp"
#include "client/description.hpp"
#include "client/job.hpp"
#include "insert/deduplication.hpp"
#include "insert/plan.hpp"
#include "insert/questions.hpp"
#include "io/kept_blocks.hpp"

namespace colwire::adbc {
namespace {

using Kind = client::Statement::Kind;

Result start(const Runs& runs, std::size_t row) {
  return runs.client.query(runs.places.sql(runs.parameters.types()),
                           runs.parameters.bound(runs.options, runs.places, row));
}

/// The name of a column with no alias has the run's values in it. Its type must be the same in all runs.
Block named_as(const Schema& first, const Block& block) {
  return block.schema() == first ? block : Block(first, {block.columns().begin(), block.columns().end()});
}

/// Each run starts when the one before it has been read.
class InTurn final : public BlockSource {
 public:
  InTurn(Runs runs, Result first) : runs_(std::move(runs)), schema_(first.schema()), result_(std::move(first)) {}

  std::optional<Block> next() override {
    for (;; result_ = start(runs_, row_)) {
      if (std::optional<Block> block = result_.next()) return named_as(schema_, *block);
      if (++row_ >= runs_.parameters.rows()) return std::nullopt;
    }
  }

 private:
  Runs runs_;
  Schema schema_;
  Result result_;
  std::size_t row_ = 0;
};

/// The server converts a value to its column without a check: it would store 300 as the UInt8 44.
void declare_column_types(Runs& runs) {
  const std::map<std::size_t, std::size_t> columns = runs.places.whole_values();
  if (columns.empty()) return;
  const Schema table = inserting::Plan::for_statement(runs.client, runs.places.up_to_data(), {runs.options}).columns();
  for (const auto& [parameter, column] : columns) {
    if (column >= table.size()) continue;  // The server refuses such a row.
    const Type& type = table[column].type;
    const bool takes_any_value = type.layout() == Layout::variant || type.layout() == Layout::object;
    if (!takes_any_value && type.kind() != TypeKind::aggregate_function) runs.parameters.declare(parameter, type);
  }
}

/// A table that deduplicates drops a run with the token of an earlier one, or with its rows if there is no token. So
/// each run gets a token of its own, which starts with this. Nothing if the server has no tokens.
std::optional<std::string> token_stem(const Runs& runs) {
  using inserting::token_setting;
  if (runs.places.statement().settings.contains(token_setting)) {
    refuse(ADBC_STATUS_INVALID_ARGUMENT,
           "with {} in its SETTINGS, the table would keep only the first row; set it as an option", token_setting);
  }
  const auto rows = inserting::Questions(runs.client, runs.options, 0)
                        .ask(fmt::format("SELECT value FROM system.settings WHERE name = '{}'", token_setting));
  if (rows.empty()) return std::nullopt;
  return rows[0][0].empty() ? client::random_id() : rows[0][0];
}

Outcome run_to_end(Runs runs, bool wants_rows) {
  const client::Statement& statement = runs.places.statement();
  declare_column_types(runs);
  const bool inserts_often = statement.kind == Kind::insert && runs.parameters.rows() > 1;
  const std::optional<std::string> stem = inserts_often ? token_stem(runs) : std::nullopt;
  Outcome outcome;
  std::deque<Block> kept;
  std::uint64_t written = 0;
  bool is_counted = statement.kind == Kind::insert;
  for (std::size_t row = 0; row < runs.parameters.rows(); ++row) {
    if (stem) runs.options.settings[inserting::token_setting] = fmt::format("{}, run {}", *stem, row + 1);
    Result result = start(runs, row);
    if (row == 0) outcome = {result.schema(), result.info().timezone};
    while (const std::optional<Block> block = result.next()) {
      if (wants_rows) kept.push_back(named_as(outcome.schema, *block));
    }
    written += result.info().progress.written_rows;
    // The server counts no rows that it has only queued, and an old one none at all.
    is_counted &= result.info().progress.written_rows != 0;
  }
  if (is_counted) outcome.written_rows = static_cast<std::int64_t>(written);
  if (!kept.empty()) outcome.rows = reader_of(std::move(kept));
  return outcome;
}

}  // namespace

Outcome run(Runs runs, bool wants_rows) {
  if (!wants_rows || !runs.places.statement().read_only()) return run_to_end(std::move(runs), wants_rows);
  if (runs.parameters.rows() == 0) return describe(runs);
  Result first = start(runs, 0);
  Outcome outcome{first.schema(), first.info().timezone};
  outcome.rows.emplace(std::make_unique<InTurn>(std::move(runs), std::move(first)));
  return outcome;
}

Outcome describe(const Runs& runs) {
  const client::Statement& statement = runs.places.statement();
  if (statement.kind != Kind::select) {  // SHOW and its like cannot be described, and cost little.
    Result result = start(runs, 0);
    return {result.schema(), result.info().timezone};
  }
  QueryOptions options = inserting::Questions(runs.client, runs.options, 0).options();
  if (const auto zone = statement.settings.find("session_timezone"); zone != statement.settings.end()) {
    options.settings[zone->first] = zone->second;
  }
  // The line end closes any comment.
  Result result = runs.client.query("DESCRIBE TABLE (" + runs.places.sql(runs.parameters.types()) + "\n)",
                                    runs.parameters.bound(std::move(options), runs.places, 0));
  std::vector<Block> blocks;
  while (std::optional<Block> block = result.next()) blocks.push_back(*std::move(block));
  return {client::read_description(blocks, {}, runs.client.options().limits).schema, result.info().timezone};
}

}  // namespace colwire::adbc
