#include "insert/sender.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "client/job.hpp"
#include "client/url.hpp"
#include "columns/concatenate.hpp"

namespace colwire::inserting {
namespace {

// A table gives these before it stores anything: too many parts, queries or requests.
constexpr std::array refusals_at_the_door{201, 202, 252, 745};

// Any other refusal may come after one of several partitions was stored, and a view's or a shard's after anything.
bool may_have_stored(const Error& error, const Deduplication& table) {
  if (error.delivery() == Delivery::unsent) return false;
  if (error.code() != ErrorCode::server) return error.delivery() != Delivery::refused;
  return !table.is_only_store || std::ranges::count(refusals_at_the_door, error.server_code()) == 0;
}

// The name tells apart the servers behind one load balancer.
bool is_same_server(const ServerInfo& one, const ServerInfo& other) {
  return client::to_string(one.endpoint) == client::to_string(other.endpoint) && one.display_name == other.display_name;
}

Error not_sent_again(const Error& cause, const Deduplication& table) {
  const std::string reason =
      fmt::format("{}; the batch is not sent again, since it could be stored twice: {}", cause.reason(), table.why_not);
  return Error(cause.code(), reason, cause.location(), cause.server_code())
      .with({"to send it all the same", "accept_duplicates"})
      .with(Delivery::unconfirmed, cause.transient());
}

}  // namespace

void refuse_own_token(const Client& client, const QueryOptions& query) {
  if (!all_settings(client, query)[token_setting].empty()) {
    fail(ErrorCode::invalid_argument,
         "{} cannot be set here: in a second run the batches would differ, and the table would drop new rows",
         token_setting);
  }
}

Sender::Sender(Questions questions, std::string table, unsigned retries, bool accept_duplicates)
    : questions_(std::move(questions)),
      table_(std::move(table)),
      retries_(retries),
      accepts_duplicates_(accept_duplicates),
      own_token_(client::random_id()) {}

// It names both ends, so that a second run whose batches end elsewhere repeats rows rather than loses them.
QueryOptions Sender::with_token(QueryOptions query, const Batch& batch) const {
  for (const auto& [name, value] : deduplication_->settings) query.settings[name] = value;
  if (!deduplication_->takes_token) return query;
  const std::string given = all_settings(questions_.client(), questions_.options())[token_setting];
  query.settings[token_setting] =
      fmt::format("{}, rows {} to {}", given.empty() ? own_token_ : given, rows_ + 1, rows_ + batch.rows);
  return query;
}

Progress Sender::send(const std::string& statement, QueryOptions query, const Batch& batch) {
  Tries tries{questions_.client()};
  bool was_in_doubt = false;  // Before the last try.
  try {
    if (!deduplication_) deduplication_ = Deduplication::of(questions_, table_);
    query = with_token(std::move(query), batch);
    // A server takes a connection that ends just before a block's first byte for the end of the rows. It would store
    // the blocks before that one under the token, and then drop the retry.
    const Block rows = batch.blocks.empty() ? Block() : concatenate(batch.blocks);
    for (Backoff backoff(retries_, query);; backoff.wait(), ++retries_made_) {
      try {
        return try_once(statement, query, rows, tries);
      } catch (const Error& error) {
        if (!tries.holder && tries.has_written && may_have_stored(error, *deduplication_)) tries.holder = tries.last;
        if (!backoff.allows_retry(error)) throw;
        if (tries.holder && deduplication_->reach == Deduplication::Reach::none && !accepts_duplicates_) {
          throw not_sent_again(error, *deduplication_);
        }
        was_in_doubt = tries.holder.has_value();
        choose_route(error, tries);
      }
    }
  } catch (const Error& error) {
    const bool is_refused = error.delivery() == Delivery::refused && !was_in_doubt;
    throw error.with(is_refused     ? Delivery::refused
                     : tries.holder ? Delivery::unconfirmed
                                    : Delivery::unsent,
                     error.transient());
  }
}

Progress Sender::try_once(const std::string& statement, QueryOptions query, const Block& rows, Tries& tries) {
  tries.last.reset();
  tries.has_written = false;
  const bool must_deduplicate = tries.holder && !accepts_duplicates_;
  if (must_deduplicate) check_resending(tries);
  // A try that was cut may still be running under its id.
  if (++statements_ > 1 && !query.query_id.empty()) query.query_id += fmt::format("-{}", statements_);
  query.on_start = [&tries, given = std::move(query.on_start)](const QueryInfo& info) {
    tries.last = info.server;
    if (given) given(info);
  };
  Insert insert = std::get<Insert>(tries.route.run(statement, std::move(query)));
  tries.last = insert.info().server;
  if (must_deduplicate && deduplication_->reach == Deduplication::Reach::one_server &&
      !is_same_server(*tries.last, *tries.holder)) {
    throw Error(ErrorCode::io, fmt::format("the server {} may have the batch, and only another answers",
                                           excerpt(tries.holder->display_name)))
        .with(Delivery::unsent, true);
  }
  tries.has_written = true;
  if (rows.rows() != 0) write_by_place(insert, rows, rows_);
  insert.finish();
  rows_ += rows.rows();
  return insert.info().progress;
}

// The table may have been changed, or be another on this host.
void Sender::check_resending(const Tries& tries) const {
  const Deduplication now = Deduplication::of(Questions(tries.route, questions_.options(), 0), table_);
  if (now.reach < deduplication_->reach) throw not_sent_again({ErrorCode::io, "the table has changed"}, now);
}

// The pool itself leaves a host that cannot be reached, but not one that refuses.
void Sender::choose_route(const Error& error, Tries& tries) const {
  const ClientOptions& options = questions_.client().options();
  if (options.endpoints.size() == 1 || options.session) return;
  if (tries.holder && deduplication_->reach == Deduplication::Reach::one_server && !accepts_duplicates_) {
    tries.route = only_to(tries.holder->endpoint);
  } else if (error.code() == ErrorCode::server && tries.last) {
    const auto name = [](const Endpoint& endpoint) { return client::to_string(endpoint); };
    const auto refuser = std::ranges::find(options.endpoints, name(tries.last->endpoint), name);
    tries.route = only_to(options.endpoints[(refuser - options.endpoints.begin() + 1) % options.endpoints.size()]);
  } else {
    tries.route = questions_.client();
  }
}

Client Sender::only_to(const Endpoint& endpoint) const {
  ClientOptions options = questions_.client().options();
  options.endpoints = {endpoint};
  options.settings = questions_.client().settings();
  options.database = deduplication_->database;
  return Client(std::move(options));
}

}  // namespace colwire::inserting
