#include "adbc/statement.hpp"

#include <utility>

#include "adbc/runs.hpp"
#include "adbc/status.hpp"
#include "adbc/streams.hpp"
#include "base/fail.hpp"
#include "c/mapping.hpp"

namespace colwire::adbc {
namespace {

constexpr const char* bind_by_name = "adbc.statement.bind_by_name";

Mode mode_of(std::string_view value) {
  if (value == ADBC_INGEST_OPTION_MODE_CREATE) return Mode::create;
  if (value == ADBC_INGEST_OPTION_MODE_APPEND) return Mode::append;
  if (value == ADBC_INGEST_OPTION_MODE_REPLACE) return Mode::replace;
  if (value == ADBC_INGEST_OPTION_MODE_CREATE_APPEND) return Mode::create_append;
  refuse(ADBC_STATUS_INVALID_ARGUMENT, "there is no mode {}", excerpt(value));
}

}  // namespace

Statement::Statement(const Connection& connection) : client_(connection.client()), options_(connection.options()) {}

void Statement::set(const std::string& name, const std::string& value) {
  if (name == ADBC_INGEST_OPTION_TEMPORARY || name == bind_by_name) {
    return options_.keep(name, c::flag_of(name, value) ? ADBC_OPTION_VALUE_ENABLED : ADBC_OPTION_VALUE_DISABLED);
  }
  if (name == ADBC_INGEST_OPTION_TARGET_TABLE) {
    ingests_ = true;
    places_.reset();
    if (database_is_ == Database::used) database_is_ = Database::of_earlier_target;
  } else if (name == ADBC_INGEST_OPTION_MODE) {
    mode_of(value);
  } else if (name == ADBC_INGEST_OPTION_TARGET_CATALOG) {
    require_catalog(value);
  } else if (name == ADBC_STATEMENT_OPTION_INCREMENTAL) {
    if (c::flag_of(name, value)) refuse(ADBC_STATUS_NOT_IMPLEMENTED, "results have no partitions");
  } else if (name == ADBC_INGEST_OPTION_TARGET_DB_SCHEMA) {
    database_is_ = Database::just_set;
  } else {
    return options_.set(name, value);
  }
  options_.keep(name, value);
}

std::string Statement::get(const std::string& name) const {
  if (name == ADBC_STATEMENT_OPTION_PROGRESS) return std::to_string(counters_->done);
  if (name == ADBC_STATEMENT_OPTION_MAX_PROGRESS) return std::to_string(counters_->total);
  if (name == ADBC_INGEST_OPTION_MODE) return options_.find(name).value_or(ADBC_INGEST_OPTION_MODE_CREATE);
  if (name == ADBC_INGEST_OPTION_TEMPORARY || name == ADBC_STATEMENT_OPTION_INCREMENTAL || name == bind_by_name) {
    return options_.find(name).value_or(ADBC_OPTION_VALUE_DISABLED);
  }
  return options_.get(name);
}

void Statement::set_sql(std::string_view sql) {
  ingests_ = false;
  read_.reset();
  places_.emplace(sql);
}

const Placeholders& Statement::places() const {
  if (!places_) refuse(ADBC_STATUS_INVALID_STATE, "the statement has no SQL");
  return *places_;
}

// The server has no prepared statements.
void Statement::prepare() {
  latest_.cancel();
  places();
}

void Statement::parameter_schema(ArrowSchema* out) const {
  export_parameters(places(), options_.choices().mapping, out);
}

void Statement::bind(ArrowArrayStream* rows) {
  if (rows->release == nullptr) refuse(ADBC_STATUS_INVALID_ARGUMENT, "the Arrow stream has been released");
  read_.reset();
  bound_.reset();
  static_cast<ArrowArrayStream&>(bound_) = std::exchange(*rows, {});
}

void Statement::cancel() {
  if (!latest_.cancel()) refuse(ADBC_STATUS_INVALID_STATE, "there is no query to cancel");
}

Choices Statement::choices_for(const Operation& operation) const {
  Choices choices = options_.choices();
  choices.insert.query.stop = operation.token();
  counters_->done = counters_->total = 0;
  choices.insert.query.on_progress = [counters = counters_](const Progress& now) {
    counters->total = now.total_rows_to_read;
    counters->done = now.read_rows;
  };
  return choices;
}

Target Statement::target() const {
  return {options_.find(ADBC_INGEST_OPTION_TARGET_DB_SCHEMA).value_or(""), get(ADBC_INGEST_OPTION_TARGET_TABLE),
          mode_of(get(ADBC_INGEST_OPTION_MODE)), is_on(ADBC_INGEST_OPTION_TEMPORARY)};
}

/// Nothing unless the bound rows are those of a table.
std::optional<std::uint64_t> Statement::write_bound_rows(const InsertOptions& options) {
  if (ingests_) {
    if (bound_.release == nullptr) refuse(ADBC_STATUS_INVALID_STATE, "no rows are bound to ingest");
    const Target into = target();
    if (!into.database.empty() && database_is_ == Database::of_earlier_target) {
      bound_.reset();
      refuse(ADBC_STATUS_INVALID_STATE,
             "the database {} was set for an earlier ingest; set it again, or to \"\" for the current one",
             excerpt(into.database));
    }
    database_is_ = Database::used;
    return ingest(client_, into, &bound_, options);
  }
  if (!places().is_insert_of_rows() || bound_.release == nullptr || is_on(bind_by_name)) return std::nullopt;
  return insert_rows(client_, places().up_to_data(), places().parameters().size(), &bound_, options);
}

/// Nothing if none are bound.
std::optional<Parameters> Statement::take_parameters() {
  if (bound_.release == nullptr) return std::exchange(read_, std::nullopt);
  return Parameters(&bound_, places(), is_on(bind_by_name), client_.options().limits);
}

std::int64_t Statement::execute(ArrowArrayStream* out) {
  const std::shared_ptr<Operation> operation = latest_.start();
  const Choices choices = choices_for(*operation);
  Outcome outcome;
  if (const std::optional<std::uint64_t> rows = write_bound_rows(choices.insert)) {
    outcome.written_rows = static_cast<std::int64_t>(*rows);
  } else {
    std::optional<Parameters> parameters = take_parameters();
    if (!parameters && places().are_marks()) {
      refuse(ADBC_STATUS_INVALID_STATE, "the statement has {} parameters, and none are bound",
             places().parameters().size());
    }
    outcome = run({client_, places(), std::move(parameters).value_or(Parameters()), choices.query()}, out != nullptr);
  }
  if (out == nullptr) return outcome.written_rows;
  if (outcome.rows) operation->hold(*std::move(outcome.rows));
  export_rows(outcome.rows ? operation : nullptr, outcome.schema, choices.mapping_in(outcome.timezone), out);
  return outcome.written_rows;
}

void Statement::execute_schema(ArrowSchema* out) {
  const std::shared_ptr<Operation> operation = latest_.start();
  const Choices choices = choices_for(*operation);
  Outcome outcome;
  read_ = take_parameters();
  if (places().statement().read_only()) {
    outcome = describe({client_, places(), read_ ? *read_ : Parameters::unknown(places()), choices.query()});
  }
  export_arrow(outcome.schema, out, choices.mapping_in(outcome.timezone));
}

}  // namespace colwire::adbc
