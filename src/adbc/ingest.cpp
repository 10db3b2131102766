#include "adbc/ingest.hpp"

#include <utility>

#include "adbc/metadata.hpp"
#include "adbc/parameters.hpp"
#include "adbc/status.hpp"
#include "base/fail.hpp"
#include "client/job.hpp"
#include "insert/arrow_feed.hpp"
#include "insert/plan.hpp"

namespace colwire::adbc {
namespace {

using inserting::Feed;
using inserting::Plan;

/// The columns of another feed, under the names of those that they go into.
class ByPosition final : public Feed {
 public:
  ByPosition(Feed& feed, const Schema& columns) : feed_(feed) {
    for (const Field& field : columns) names_.push_back(field.name);
  }

  bool next() override { return feed_.next(); }
  std::size_t rows() const override { return feed_.rows(); }
  std::vector<std::string> names() const override { return names_; }
  Type own_type(std::size_t index) override { return feed_.own_type(index); }
  inserting::Given column(std::size_t index, const Field& target, std::uint64_t rows_before) override {
    return feed_.column(index, target, rows_before);
  }

 private:
  Feed& feed_;
  std::vector<std::string> names_;
};

class Ingest {
 public:
  Ingest(const Client& client, Feed& feed, InsertOptions options)
      : questions_(client, options.query, 0), feed_(feed), options_(std::move(options)) {}

  std::uint64_t into_permanent(const Target& target) {
    // In a session, a name alone may be that of a temporary table.
    const bool asks = target.database.empty() && questions_.client().options().session;
    const std::string database = asks ? questions_.ask("SELECT currentDatabase()").at(0).at(0) : target.database;
    const std::string table = table_in(database, target.table);
    switch (target.mode) {
      case Mode::create: return create("TABLE", table);
      case Mode::replace: return replace(table, table_in(database, "colwire_" + client::random_id()));
      case Mode::create_append: options_.create = true; break;
      case Mode::append: break;
    }
    return append(table);
  }

  std::uint64_t into_temporary(const Target& target) {
    if (!target.database.empty()) refuse(ADBC_STATUS_INVALID_STATE, "a temporary table is in no database");
    const std::string table = table_in("", target.table);
    if (target.mode == Mode::replace) execute("DROP TEMPORARY TABLE IF EXISTS " + table);
    if (target.mode == Mode::replace || target.mode == Mode::create) return create("TEMPORARY TABLE", table);
    Result exists = questions_.client().query("EXISTS TEMPORARY TABLE " + table, questions_.options());
    if (inserting::says_it_exists(exists)) return append(table);
    if (target.mode == Mode::create_append) return create("TEMPORARY TABLE", table);
    refuse(ADBC_STATUS_NOT_FOUND, "there is no temporary table {}", excerpt(target.table));
  }

 private:
  void execute(const std::string& sql) const { questions_.client().execute(sql, questions_.options()); }

  std::uint64_t send(const std::string& table) {
    Plan plan = Plan::for_table(questions_.client(), table, options_);
    if (must_be_stored_) plan.confirm_each_batch();
    return plan.send(feed_);
  }

  /// ADBC has a status of its own for a table whose columns would take no such rows, whatever their values.
  std::uint64_t append(const std::string& table) try { return send(table); } catch (const Error& error) {
    constexpr int no_such_column = 16;
    const bool is_of_types = !error.location().row || error.cause() == detail::Cause::no_conversion;
    const bool differs = error.code() == ErrorCode::type_mismatch && is_of_types;
    if (differs || error.server_code() == no_such_column) throw refusal_of(error, ADBC_STATUS_ALREADY_EXISTS);
    throw;
  }

  /// If the rows fail, no table is left.
  std::uint64_t create(std::string_view kind, const std::string& table) {
    execute(inserting::create_statement(table, feed_, options_.retries != 0, kind));
    try {
      return send(table);
    } catch (const std::exception&) {
      drop(kind, table);
      throw;
    }
  }

  /// The old table stays until all the new rows are there, and so may be where they come from.
  std::uint64_t replace(const std::string& table, const std::string& draft) {
    must_be_stored_ = true;  // Rows that `async_insert` has only queued would be lost when the draft is renamed.
    const std::uint64_t rows = create("TABLE", draft);
    try {
      execute("DROP TABLE IF EXISTS " + table);
    } catch (const Error& error) {
      if (error.delivery() == Delivery::unconfirmed) throw left_in(draft, error);
      drop("TABLE", draft);
      throw;
    }
    try {
      questions_.client().execute(fmt::format("RENAME TABLE {} TO {}", draft, table), past_cancelling());
    } catch (const Error& error) {
      throw left_in(draft, error);
    }
    return rows;
  }

  static Error left_in(const std::string& draft, const Error& error) {
    return {error.code(), fmt::format("{}; the new rows are in {}", error.reason(), draft), error.location(),
            error.server_code()};
  }

  QueryOptions past_cancelling() const {
    QueryOptions query = questions_.options();
    query.stop = {};
    return query;
  }

  void drop(std::string_view kind, const std::string& table) const try {
    questions_.client().execute(fmt::format("DROP {} {}", kind, table), past_cancelling());
  } catch (const Error&) {  // The error that led here says more.
  }

  inserting::Questions questions_;
  Feed& feed_;
  InsertOptions options_;
  bool must_be_stored_ = false;
};

}  // namespace

std::uint64_t ingest(const Client& client, const Target& target, ArrowArrayStream* rows, const InsertOptions& options) {
  const std::unique_ptr<Feed> feed = inserting::arrow_feed(rows, client.options().limits);
  if (feed->names().empty()) refuse(ADBC_STATUS_INVALID_ARGUMENT, "the rows have no columns");
  Ingest ingest(client, *feed, options);
  return target.is_temporary ? ingest.into_temporary(target) : ingest.into_permanent(target);
}

std::uint64_t insert_rows(const Client& client, const std::string& sql, std::size_t parameters, ArrowArrayStream* rows,
                          const InsertOptions& options) {
  const std::unique_ptr<Feed> feed = inserting::arrow_feed(rows, client.options().limits);
  require_count(parameters, feed->names().size());
  Plan plan = Plan::for_statement(client, sql, options);
  if (plan.columns().size() != parameters) {
    refuse(ADBC_STATUS_INVALID_ARGUMENT, "the INSERT has {} columns and {} values", plan.columns().size(), parameters);
  }
  ByPosition renamed(*feed, plan.columns());
  return plan.send(renamed);
}

}  // namespace colwire::adbc
