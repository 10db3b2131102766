#include <colwire/client.hpp>

#include <algorithm>
#include <utility>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "client/description.hpp"
#include "client/http_blocks.hpp"
#include "client/internals.hpp"
#include "client/quoting.hpp"
#include "client/run_streams.hpp"

namespace colwire {
namespace {

using client::InsertSink;
using client::Job;
using client::Pool;
using client::QuerySource;
using client::Run;
using client::Waiter;

Job without_rows(Job job) {
  if (job.statement.wants_rows) fail(ErrorCode::invalid_argument, "this INSERT has no rows; send them with insert");
  return job;
}

std::string insert_sql(std::string_view table, const std::vector<std::string>& columns) {
  for (auto name = columns.begin(); name != columns.end(); ++name) {
    if (std::find(columns.begin(), name, *name) != name) {
      fail(ErrorCode::invalid_argument, "the column {} is named twice", excerpt(*name));
    }
  }
  return fmt::format("INSERT INTO {}{} FORMAT Native", sql::quote_table(table), client::column_list(columns));
}

Job passing_through(Job job, std::string_view format, const ClientOptions& options) {
  if (format.empty() || !std::ranges::all_of(format, is_word_character)) {
    fail(ErrorCode::invalid_argument, "expected the name of a format, found {}", excerpt(format));
  }
  if (options.transport != Transport::http) {
    fail(ErrorCode::invalid_argument, "only over HTTP can a server be asked for the format {}; use http:// or https://",
         format);
  }
  job.raw_format = format;
  return job;
}

Reader open_query(std::shared_ptr<Pool> pool, Job job) {
  Reader reader(std::make_unique<QuerySource>(std::move(pool), std::move(job), Waiter::caller));
  reader.schema();
  return reader;
}

Writer open_insert(std::shared_ptr<Pool> pool, Job job) {
  auto sink = std::make_unique<InsertSink>(std::move(pool), std::move(job), Waiter::caller);
  sink->run().wait();
  Schema schema = sink->run().schema();
  return {std::move(schema), std::move(sink)};
}

}  // namespace

class Client::Impl : public Pool {
 public:
  using Pool::Pool;

  Job job_for(std::string_view sql, QueryOptions query) try {
    return client::make_job(sql, std::move(query), options(), kept());
  } catch (const Error& error) {
    throw error.with(Delivery::unsent, false);
  }
};

Client::Client(std::string_view url) : Client(ClientOptions::from_url(url)) {}
Client::Client(ClientOptions options) : impl_(std::make_shared<Impl>(std::move(options))) {}

Result Client::query(std::string_view sql, QueryOptions options) const {
  Job job = without_rows(impl_->job_for(sql, std::move(options)));
  std::shared_ptr<const QueryInfo> info = job.info;
  return {open_query(impl_, std::move(job)), std::move(info)};
}

QueryInfo Client::execute(std::string_view sql, QueryOptions options) const {
  Result result = query(sql, std::move(options));
  while (result.next()) {
  }
  return result.info();
}

QueryInfo detail::ClientInternals::execute_long(const Client& client, std::string_view start, Source& rest,
                                                std::uint64_t size, QueryOptions options) {
  Job job = client.impl_->job_for(start, std::move(options));
  job.statement.wants_rows = false;  // Even if `start` has only blanks after VALUES.
  job.more_text = &rest;
  job.more_text_bytes = size;
  const std::shared_ptr<const QueryInfo> info = job.info;
  Reader reader = open_query(client.impl_, std::move(job));
  while (reader.next()) {
  }
  return *info;
}

Insert Client::insert(std::string_view table, const std::vector<std::string>& columns, QueryOptions options) const {
  Job job = impl_->job_for(insert_sql(table, columns), std::move(options));
  std::shared_ptr<const QueryInfo> info = job.info;
  return {open_insert(impl_, std::move(job)), std::move(info)};
}

TableInfo Client::describe(std::string_view table, QueryOptions options) const {
  Result result = query("DESCRIBE TABLE " + sql::quote_table(table), std::move(options));
  std::vector<Block> blocks;
  while (std::optional<Block> block = result.next()) blocks.push_back(std::move(*block));
  TableInfo info = client::read_description(blocks, {}, impl_->options().limits);
  info.timezone = result.info().timezone;
  return info;
}

std::variant<Result, Insert> Client::run(std::string_view sql, QueryOptions options) const {
  Job job = impl_->job_for(sql, std::move(options));
  std::shared_ptr<const QueryInfo> info = job.info;
  if (job.statement.wants_rows) return Insert(open_insert(impl_, std::move(job)), std::move(info));
  return Result(open_query(impl_, std::move(job)), std::move(info));
}

QueryInfo Client::download(std::string_view sql, std::string_view format, Sink& sink, QueryOptions options) const {
  Job job = passing_through(without_rows(impl_->job_for(sql, std::move(options))), format, impl_->options());
  const std::shared_ptr<const QueryInfo> info = job.info;
  for (Reader pieces = open_query(impl_, std::move(job)); const std::optional<Block> piece = pieces.next();) {
    sink.write(piece->column(0).bytes());
  }
  sink.finish();
  return *info;
}

QueryInfo Client::upload(std::string_view table, std::string_view format, Source& source, QueryOptions options) const {
  Job job = passing_through(impl_->job_for(insert_sql(table, {}), std::move(options)), format, impl_->options());
  const std::shared_ptr<const QueryInfo> info = job.info;
  Writer pieces = open_insert(impl_, std::move(job));
  for (std::string_view bytes; !(bytes = source.read()).empty();) pieces.write(client::raw_block(bytes));
  pieces.finish();
  return *info;
}

const ClientOptions& Client::options() const { return impl_->options(); }

Settings Client::settings() const {
  const std::shared_ptr<const client::KeptState> kept = impl_->kept();
  Settings settings = kept->still_holding(options().settings);
  for (const client::Assignment& assignment : kept->settings()) {
    if (!assignment.is_default()) settings[assignment.name] = assignment.text;
  }
  return settings;
}

PendingResult Client::start(std::string_view sql, QueryOptions options) const {
  Job job = without_rows(impl_->job_for(sql, std::move(options)));
  return PendingResult(
      std::make_unique<PendingResult::Impl>(std::make_unique<QuerySource>(impl_, std::move(job), Waiter::background)));
}

PendingInsert Client::start_insert(std::string_view table, const std::vector<std::string>& columns,
                                   QueryOptions options) const {
  Job job = impl_->job_for(insert_sql(table, columns), std::move(options));
  return PendingInsert(
      std::make_unique<PendingInsert::Impl>(std::make_unique<InsertSink>(impl_, std::move(job), Waiter::background)));
}

ServerInfo Client::server(QueryOptions options) const {
  Run reaching(impl_, impl_->job_for("", std::move(options)), Run::Purpose::connection, Waiter::caller);
  reaching.wait();
  return reaching.job().info->server;
}

void Client::ping(QueryOptions options) const {
  Run(impl_, impl_->job_for("", std::move(options)), Run::Purpose::ping, Waiter::caller).wait();
}

PoolCounters Client::counters() const { return impl_->counters(); }

}  // namespace colwire
