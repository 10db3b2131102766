#include "insert/plan.hpp"

#include <colwire/options.hpp>

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "base/workers.hpp"
#include "cast/cast.hpp"
#include "cast/misfit.hpp"
#include "client/quoting.hpp"
#include "client/statement.hpp"
#include "columns/column_data.hpp"
#include "columns/spread.hpp"
#include "formats/format_table.hpp"
#include "formats/input/column_names.hpp"
#include "locations/partitions.hpp"
#include "types/make_type.hpp"
#include "types/type_name.hpp"

namespace colwire::inserting {
namespace {

constexpr int no_such_column = 16;
constexpr int unknown_table = 60;
constexpr int access_denied = 497;

// A batch ends with the input's block that reaches either. So a second run of a file has the same batches.
constexpr std::size_t batch_rows = 500'000;
constexpr std::size_t batch_bytes = std::size_t{64} << 20;

using Marks = std::vector<std::uint8_t>;

bool is_any_set(const Marks& marks) { return std::ranges::find(marks, 1) != marks.end(); }
bool are_all_set(const Marks& marks) { return !marks.empty() && std::ranges::find(marks, 0) == marks.end(); }

Schema joined(const Schema& first, const Schema& second) {
  std::vector<Field> fields(first.begin(), first.end());
  fields.insert(fields.end(), second.begin(), second.end());
  return Schema(std::move(fields));
}

Column column_of_marks(const Marks& marks, std::size_t rows) {
  Buffer bytes = Buffer::filled(rows, 0);
  std::ranges::copy(marks, bytes.as<std::uint8_t>().begin());
  return make_fixed(types::plain(TypeKind::uint8), std::move(bytes));
}

class BlockFeed final : public Feed {
 public:
  /// `missing` is filled while a block is read.
  BlockFeed(Reader reader, std::map<std::string, Marks>& missing) : reader_(std::move(reader)), missing_(missing) {}

  bool next() override {
    block_ = reader_.next_including_empty();
    return block_.has_value();
  }
  std::size_t rows() const override { return block().rows(); }
  Type own_type(std::size_t index) override { return block().schema()[index].type; }

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    for (const Field& field : block().schema()) names.push_back(field.name);
    return names;
  }

  Given column(std::size_t index, const Field& /*target*/, std::uint64_t /*rows_before*/) override {
    auto marks = missing_.extract(block().schema()[index].name);
    return {block().column(index), marks ? std::move(marks.mapped()) : Marks()};
  }

 private:
  const Block& block() const { return block_.value(); }

  Reader reader_;
  std::map<std::string, Marks>& missing_;
  std::optional<Block> block_;
};

/// An error tells the delivery of one statement, which may be a question of ours or the last of several INSERTs.
Error of_whole_insert(const Error& error, std::uint64_t sent_rows, std::uint64_t confirmed_rows) {
  if (error.delivery() == Delivery::refused) return error;
  const bool is_unsent = sent_rows == 0 || (error.delivery() == Delivery::unsent && confirmed_rows == 0);
  return error.with(is_unsent ? Delivery::unsent : Delivery::unconfirmed, error.transient());
}

}  // namespace

Plan::Plan(const Client& client, std::string table, InsertOptions options)
    : client_(&client),
      table_(std::move(table)),
      options_(std::move(options)),
      questions_(client, options_.query, options_.retries) {
  if (options_.retries != 0) confirm_each_batch();
  const Settings settings = all_settings(client, options_.query);
  const auto asked = settings.find("input_format_null_as_default");
  options_.null_as_default |= asked != settings.end() && parse_flag(asked->second).value_or(false);
}

Plan Plan::for_table(const Client& client, std::string_view table, InsertOptions options) try {
  Plan plan(client, sql::quote_table(table), std::move(options));
  if (plan.options_.create) {
    plan.questions_.retrying([&] {
      Result exists = client.query("EXISTS TABLE " + plan.table_, plan.questions_.options());
      plan.is_missing_ = !says_it_exists(exists);
      plan.info_.timezone = exists.info().timezone;
    });
  }
  if (!plan.is_missing_) plan.describe();
  return plan;
} catch (const Error& error) {
  throw of_whole_insert(error, 0, 0);
}

Plan Plan::for_statement(const Client& client, const std::string& sql, InsertOptions options) {
  const client::Statement statement(sql);
  const std::optional<client::InsertTarget>& target = statement.target;
  Plan plan(client, target ? target->table : "", std::move(options));
  if (target) {
    const std::string whole = statement.with_data_format("Native");
    const std::size_t clause = target->list_offset + target->list_size;
    plan.settings_clause_ = whole.substr(clause, whole.rfind("FORMAT") - clause);
    plan.describe();
  }
  if (!target || target->list_size != 0) {
    // Only the server can say which columns a list such as (* EXCEPT id) means.
    const Insert& insert = plan.insert_.emplace(std::get<Insert>(client.run(sql, plan.options_.query)));
    for (const Field& field : insert.schema()) plan.sent_.push_back({field});
    plan.listed_ = insert.schema();
    plan.info_.timezone = insert.info().timezone;
  }
  if (const auto zone = statement.settings.find("session_timezone"); zone != statement.settings.end()) {
    if (!zone->second.empty()) plan.info_.timezone = zone->second;
  }
  return plan;
}

void Plan::confirm_each_batch() {
  sender_ = std::make_unique<Sender>(questions_, table_, options_.retries, options_.accept_duplicates);
}

void Plan::describe() try {
  info_ = questions_.retrying([&] { return client_->describe(table_, questions_.options()); });
} catch (const Error& error) {
  if (error.server_code() == unknown_table) throw error.with({"to make it from the input", "create"});
  // A user who may insert only into some columns cannot see the table. `learn` asks for those by name.
  if (error.server_code() != access_denied) throw;
  refusal_to_describe_ = error;
}

Schema Plan::writable() const { return listed_ ? *listed_ : joined(info_.schema, info_.ephemeral); }

void Plan::create(Feed& feed) {
  const std::string statement = create_statement(table_, feed, options_.retries != 0);
  client_->execute(statement, questions_.options());
  is_missing_ = false;
  if (options_.on_create) options_.on_create(statement);
  describe();
}

/// Has the server judge names that the description lacks: a setting lets it take a MATERIALIZED column.
void Plan::learn(const std::vector<std::string>& names) try {
  const TableInfo trial = questions_.try_insert(table_, names);
  info_.schema = joined(info_.schema, trial.schema);
  info_.timezone = trial.timezone;
} catch (const Error& error) {
  if (error.server_code() != no_such_column) throw;
  throw error.with({"to pass over it", "skip_unknown_columns"});
}

void Plan::place(std::vector<std::string> names) {
  if (!listed_ && (!options_.skip_unknown_columns || refusal_to_describe_)) {
    const formats::ColumnNames described(writable());
    std::vector<std::string> unknown;
    std::ranges::copy_if(names, std::back_inserter(unknown),
                         [&](const std::string& name) { return described.find(name) == formats::no_column; });
    for (const std::string& name : unknown) {
      if (described.is_group(name)) described.fail_unknown(name);
    }
    if (!unknown.empty()) learn(unknown);
  }
  const Schema table = writable();
  targets_.clear();
  if (!names.empty()) {
    for (const std::size_t column : formats::ColumnNames(table).match(names, options_.skip_unknown_columns)) {
      targets_.push_back(column != formats::no_column ? std::optional(table[column]) : std::nullopt);
    }
  }
  names_ = std::move(names);
}

Plan::Prepared Plan::prepare(Given given, const Field& field) const {
  const bool has_default = has_expression(info_, field.name);
  Marks gaps = std::move(given.missing);
  const Type& own = given.values.type();
  if (has_default && !field.type.admits_null() && (own.admits_null() || own.kind() == TypeKind::nothing)) {
    const Buffer nulls = nulls_of(given.values);
    gaps.resize(nulls.size());
    for (std::size_t row = 0; row < gaps.size(); ++row) gaps[row] |= nulls.as<std::uint8_t>()[row];
  }
  if (!is_any_set(gaps)) gaps.clear();

  const std::string& zone = zone_asked_for_.empty() ? info_.timezone : zone_asked_for_;
  const casting::Policy policy(CastOptions{zone, options_.round, options_.null_as_default, client_->options().limits});
  Column values = casting::cast_around_gaps(given.values, gaps, field, policy, rows_of_input_);
  return {field, std::move(values), has_default ? std::move(gaps) : Marks()};
}

Plan::Columns Plan::prepare_batch(Feed& feed) const {
  std::vector<std::pair<Given, const Field*>> given;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (const std::optional<Field>& target = targets_[i])
      given.emplace_back(feed.column(i, *target, rows_of_input_), &*target);
  }
  Columns batch(given.size());
  for_each_column(given.size(), feed.rows(), options_.threads,
                  [&](std::size_t i) { batch[i] = prepare(std::move(given[i].first), *given[i].second); });
  return batch;
}

/// Whether the open statement gives each row of `batch` what it should get.
bool Plan::carries(const Columns& batch) const {
  const auto is_carried = [&](const Prepared& column) {
    const auto sent = std::ranges::find(sent_, column.field, &Sent::field);
    return sent == sent_.end() ? are_all_set(column.wants_default) : sent->marked || column.wants_default.empty();
  };
  const auto is_served = [&](const Sent& sent) {
    return sent.marked || !has_expression(info_, sent.field.name) ||
           std::ranges::find(batch, sent.field, &Prepared::field) != batch.end();
  };
  return (insert_ || statement_) && std::ranges::all_of(batch, is_carried) && std::ranges::all_of(sent_, is_served);
}

/// A plain INSERT if that will do, since only that is buffered by `async_insert` and known to old servers. Otherwise
/// one in which any row can ask for any DEFAULT, so that no later batch of these columns needs another.
void Plan::start(const Columns& batch) {
  finish_statement();
  const auto is_partial = [](const Prepared& one) {
    return is_any_set(one.wants_default) && !are_all_set(one.wants_default);
  };
  const auto is_absent = [](const Prepared& one) { return are_all_set(one.wants_default); };
  const bool marks = rows_ != 0 || std::ranges::any_of(batch, is_partial) || std::ranges::all_of(batch, is_absent);
  if (rows_ == 0) sent_.clear();
  for (const Prepared& column : batch) {
    const bool is_new = std::ranges::find(sent_, column.field, &Sent::field) == sent_.end();
    if (is_new && (marks || !is_absent(column))) sent_.push_back({column.field});
  }
  for (Sent& sent : sent_) sent.marked = marks && has_expression(info_, sent.field.name);
  run_statement();
}

void Plan::run_statement() {
  const bool selects = std::ranges::any_of(sent_, &Sent::marked);
  Settings in_force = selects || rows_ != 0 ? server_settings() : Settings();
  const bool is_in_other_zone = selects && !in_force["session_timezone"].empty();
  const std::string zone = is_in_other_zone ? questions_.ask("SELECT serverTimezone()").at(0).at(0) : "";
  QueryOptions query = options_.query;
  if (!selects && !sent_.empty()) {
    std::vector<Field> described;
    for (const Sent& sent : sent_) described.push_back(sent.field);
    query.insert_schema = Schema(std::move(described));
  }
  const std::string clause = adapt_settings(in_force, query.settings);
  const std::string statement = insert_statement(table_, info_, sent_, clause, zone);
  if (sender_) {
    statement_.emplace(statement, std::move(query));
  } else {
    insert_.emplace(std::get<Insert>(client_->run(statement, std::move(query))));
  }
}

/// Those that bear on a statement of ours, which a profile may have set too. A guard against a type is among them if
/// it is on, and this user may lift it.
Settings Plan::server_settings() const {
  constexpr std::string_view sql =
      "SELECT name, value FROM system.settings WHERE name IN ('insert_deduplication_token', 'session_timezone') OR "
      "(match(name, '^allow_(suspicious_.*_types|experimental_.*_type)$') AND value = '0' AND readonly = 0 AND "
      "ifNull(max, '1') != '0') ";
  Settings settings;
  for (const auto& row : questions_.ask(std::string(sql) + settings_clause_)) settings.emplace(row[0], row[1]);
  return settings;
}

/// Keeps the caller's settings from losing or refusing rows of a statement that the caller did not write. Returns its
/// clause.
std::string Plan::adapt_settings(const Settings& in_force, Settings& settings) const {
  const Settings in_clause = client::Statement("SELECT 1 " + settings_clause_).settings;
  std::string clause = settings_clause_;
  const auto set = [&](const std::string& name, const std::string& value) {
    settings[name] = value;
    if (in_clause.contains(name)) clause += fmt::format(", {} = {} ", name, quote_text(value));
  };
  if (std::ranges::any_of(sent_, &Sent::marked)) {
    // It has a SELECT, which these could end early and without an error.
    for (const char* name : {"limit", "offset"}) set(name, "0");
    for (const char* name : {"read_overflow_mode", "result_overflow_mode", "timeout_overflow_mode"}) set(name, "throw");
    // The guards against creating columns of some types apply to its structure too, although the table has them.
    for (const auto& [name, value] : in_force) {
      if (name.starts_with("allow_")) set(name, "1");
    }
  }
  // With the same token, the server would take a second statement for a repeat of the first, and drop it.
  const auto token = in_force.find("insert_deduplication_token");
  if (rows_ != 0 && token != in_force.end() && !token->second.empty()) {
    set(token->first, fmt::format("{}, after row {}", token->second, rows_));
  }
  return clause;
}

void Plan::write(Columns batch, std::size_t rows) {
  const auto absent = [&](const Field& field) {
    Marks all(rows, 1);
    Column stand_ins = casting::in_field(field.name, rows_of_input_,
                                         [&] { return casting::fill_gaps(Column::empty(field.type), all); });
    return Prepared{field, std::move(stand_ins), has_expression(info_, field.name) ? std::move(all) : Marks()};
  };
  if (batch.empty()) batch.push_back(absent(columns()[0]));
  if (!carries(batch)) start(batch);
  std::vector<Field> fields;
  std::vector<Column> values;
  for (const Sent& sent : sent_) {
    const auto given = std::ranges::find(batch, sent.field, &Prepared::field);
    const Prepared column = given != batch.end() ? *given : absent(sent.field);
    values.push_back(column.values);
    if (sent.marked) values.push_back(column_of_marks(column.wants_default, rows));
    while (fields.size() < values.size()) fields.push_back({sent.field.name, values[fields.size()].type()});
  }
  const Block block(Schema(std::move(fields)), std::move(values));
  const std::uint64_t rows_before = std::exchange(rows_of_input_, rows_of_input_ + rows);
  rows_ += rows;
  if (insert_) {
    sent_rows_ = rows_;
    return write_by_place(*insert_, block, rows_before);
  }
  const Block kept = detached(block);
  batch_.add(kept, bytes_of(kept));
  if (batch_.rows >= batch_rows || batch_.bytes >= batch_bytes) send_batch();
}

void Plan::send_batch() {
  sent_rows_ = rows_;
  try {
    add_statement(progress_, sender_->send(statement_->first, statement_->second, std::exchange(batch_, {})));
  } catch (const Error& error) {
    if (error.delivery() == Delivery::unsent) sent_rows_ = confirmed_rows_;
    throw;
  }
  confirmed_rows_ = rows_;
}

void Plan::finish_statement() {
  if (statement_ && (batch_.rows != 0 || rows_ == 0)) send_batch();
  statement_.reset();
  if (!insert_) return;
  insert_->finish();
  confirmed_rows_ = rows_;
  add_statement(progress_, insert_->info().progress);
  insert_.reset();
}

void Plan::take(Feed& feed) {
  rows_of_input_ = 0;
  while (feed.next()) {
    std::vector<std::string> names = feed.names();
    if (is_missing_ && !names.empty()) create(feed);
    if (names != names_) place(std::move(names));
    if (feed.rows() == 0) continue;
    if (columns().empty()) fail(ErrorCode::invalid_argument, "neither the rows nor the table tell any column");
    write(prepare_batch(feed), feed.rows());
    report();
  }
}

void Plan::report() {
  reported_ = {sent_rows_, confirmed_rows_};
  if (options_.on_rows) options_.on_rows(sent_rows_, confirmed_rows_);
}

std::uint64_t Plan::conclude(const std::function<void()>& take_all) try {
  take_all();
  if (is_missing_) fail(ErrorCode::invalid_argument, "the input is empty, so it has no columns to create a table with");
  if (!insert_ && !statement_) {
    // Even with no rows, the server is to say whether this user may insert.
    for (const std::optional<Field>& target : targets_) {
      if (target) sent_.push_back({*target});
    }
    run_statement();
  }
  finish_statement();
  report();
  return rows_;
} catch (const Error& error) {
  if (reported_ != std::pair(sent_rows_, confirmed_rows_)) report();
  throw of_whole_insert(error, sent_rows_, confirmed_rows_);
}

std::uint64_t Plan::send(Feed& feed) {
  return conclude([&] { take(feed); });
}

std::uint64_t Plan::send(Reader reader) {
  Missing none;
  BlockFeed feed(std::move(reader), none);
  return send(feed);
}

std::uint64_t Plan::send(std::span<const locations::InputFile> files, const formats::InputOptions& input) {
  using locations::PartitionsAre;
  return conclude([&] {
    locations::check_fit_for(files, input);
    for (const locations::InputFile& file : files) formats::format_of_file(input.format, file.name);  // It may throw.
    // A table knows better than a guess what 20240101 is.
    const Schema partitions = partition_columns(files, is_missing_ ? PartitionsAre::typed : PartitionsAre::text);
    for (const locations::InputFile& file : files) take_file(file, partitions, input);
  });
}

void Plan::take_file(const locations::InputFile& file, const Schema& partitions, formats::InputOptions input) try {
  Missing missing;
  BlockFeed feed(open_with_partitions(file, partitions, options_to_read(std::move(input), file.name, missing)),
                 missing);
  take(feed);
} catch (const Error& error) {
  throw error.within({.source = file.name == "-" ? "" : file.name});
}

formats::InputOptions Plan::options_to_read(formats::InputOptions input, const std::filesystem::path& file,
                                            Missing& missing) {
  const formats::Format format = formats::format_of_file(input.format, file);
  formats::apply_settings(all_settings(*client_, options_.query), format, input);
  options_.round = input.round |= options_.round;
  options_.null_as_default = input.null_as_default |= options_.null_as_default;
  options_.skip_unknown_columns = input.skip_unknown_columns |= options_.skip_unknown_columns;
  if (input.timezone.empty()) input.timezone = info_.timezone;
  zone_asked_for_ = input.timezone;

  const bool has_own_types = formats::row_of(format.family).types == formats::Types::carried ||
                             format == formats::Format{formats::Family::row_binary, formats::Header::names_and_types} ||
                             (format.is_arrow() && refusal_to_describe_);
  if (!input.structure && !has_own_types && !is_missing_) {
    if (refusal_to_describe_ && !listed_) throw Error(*refusal_to_describe_);
    input.structure = writable();
    for (const Field& field : *input.structure) {
      const bool is_unlisted_ephemeral = !listed_ && info_.ephemeral.find(field.name);
      const std::string* const expression = expression_of(info_, field.name);
      if (is_unlisted_ephemeral || expression != nullptr) {
        input.optional_columns[field.name] = is_unlisted_ephemeral ? "EPHEMERAL" : *expression;
      }
    }
    input.on_missing = [&missing](const std::string& column, std::span<const std::uint8_t> marks) {
      missing[column].assign(marks.begin(), marks.end());
    };
  }
  return input;
}

}  // namespace colwire::inserting
