#include <colwire/client.hpp>

#include <algorithm>
#include <utility>

#include "client/description.hpp"
#include "client/parameters.hpp"
#include "client/pool.hpp"
#include "client/quoting.hpp"
#include "client/url.hpp"

namespace colwire {
namespace {

using client::Connection;
using client::Job;
using client::make_job;
using client::Pool;

/// A job on its connection. The connection goes back as soon as the job ends or fails, however long this lives.
class Lease {
 public:
  Lease(std::shared_ptr<Pool> pool, Job job)
      : pool_(std::move(pool)), job_(std::move(job)), connection_(pool_->take(job_)) {
    job_.info->server = connection_->server();
    job_.info->query_id = job_.options.query_id;
    job_.info->format = job_.statement.format;
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() { end(); }

  Job& job() { return job_; }

  /// All that comes before the statement is sent.
  void prepare() {
    job_.info->timezone = call(&Connection::timezone_for);
    client::write_parameters(job_, pool_->options());
    if (job_.options.on_start) job_.options.on_start(*job_.info);
  }

  /// Once the server has said that the job succeeded.
  void conclude() {
    using Leaves = client::Statement::Leaves;
    const Leaves leaves = job_.statement.leaves;
    if (leaves == Leaves::database || leaves == Leaves::settings) pool_->keep(job_.statement);
    end();
  }

  std::string source() const { return client::to_string(job_.info->server.endpoint); }

  template <typename Result, typename... Parameters, typename... Args>
  Result call(Result (Connection::*step)(Job&, Parameters...), const Args&... args) try {
    return (*connection_.*step)(job_, args...);
  } catch (const Error& error) {
    end();
    throw error.within({.source = source()});
  } catch (...) {
    end();
    throw;
  }

  void end() noexcept {
    if (!connection_) return;
    try {
      if (!connection_->release(job_)) connection_.reset();
    } catch (const std::exception&) {
      connection_.reset();  // Closing it is the other way to stop a query.
    }
    pool_->give_back(std::move(connection_), job_);
  }

 private:
  std::shared_ptr<Pool> pool_;
  Job job_;
  std::unique_ptr<Connection> connection_;
};

class QuerySource final : public BlockSource {
 public:
  QuerySource(std::shared_ptr<Pool> pool, Job job) : lease_(std::move(pool), std::move(job)) {
    lease_.prepare();
    lease_.call(&Connection::start_query);
  }

  std::optional<Block> next() override {
    std::optional<Block> block = lease_.call(&Connection::next_block);
    if (!block) lease_.conclude();
    return block;
  }

  std::optional<Block> totals() override { return lease_.job().totals; }
  std::optional<Block> extremes() override { return lease_.job().extremes; }
  std::string name() const override { return lease_.source(); }

 private:
  Lease lease_;
};

class InsertSink final : public BlockSink {
 public:
  InsertSink(std::shared_ptr<Pool> pool, Job job) : lease_(std::move(pool), std::move(job)) {}

  Schema start() {
    lease_.prepare();
    return lease_.call(&Connection::start_insert);
  }

  void write(const Block& block) override {
    // To a server, an empty block is the end of the rows: it would confirm the INSERT and lose the rest.
    if (block.rows() != 0) lease_.call(&Connection::write_block, block);
  }

  void finish() override {
    lease_.call(&Connection::finish_insert);
    lease_.end();
  }

 private:
  Lease lease_;
};

Reader start_query(std::shared_ptr<Pool> pool, Job job) {
  Reader reader(std::make_unique<QuerySource>(std::move(pool), std::move(job)));
  reader.schema();
  return reader;
}

Writer start_insert(std::shared_ptr<Pool> pool, Job job) {
  auto sink = std::make_unique<InsertSink>(std::move(pool), std::move(job));
  Schema schema = sink->start();
  return {std::move(schema), std::move(sink)};
}

}  // namespace

class Client::Impl : public Pool {
 public:
  using Pool::Pool;

  Job job_for(std::string_view sql, QueryOptions query) { return make_job(sql, std::move(query), options(), kept()); }
};

Client::Client(std::string_view url) : Client(ClientOptions::from_url(url)) {}
Client::Client(ClientOptions options) : impl_(std::make_shared<Impl>(std::move(options))) {}

Result Client::query(std::string_view sql, QueryOptions options) const {
  Job job = impl_->job_for(sql, std::move(options));
  if (job.statement.wants_rows) fail(ErrorCode::invalid_argument, "this INSERT has no rows; send them with insert");
  std::shared_ptr<const QueryInfo> info = job.info;
  return {start_query(impl_, std::move(job)), std::move(info)};
}

QueryInfo Client::execute(std::string_view sql, QueryOptions options) const {
  Result result = query(sql, std::move(options));
  while (result.next()) {
  }
  return result.info();
}

Insert Client::insert(std::string_view table, const std::vector<std::string>& columns, QueryOptions options) const {
  for (auto name = columns.begin(); name != columns.end(); ++name) {
    if (std::find(columns.begin(), name, *name) != name) {
      fail(ErrorCode::invalid_argument, "the column {} is named twice", excerpt(*name));
    }
  }
  const std::string sql =
      fmt::format("INSERT INTO {}{} FORMAT Native", client::quote_table(table), client::column_list(columns));
  Job job = impl_->job_for(sql, std::move(options));
  std::shared_ptr<const QueryInfo> info = job.info;
  return {start_insert(impl_, std::move(job)), std::move(info)};
}

TableInfo Client::describe(std::string_view table, QueryOptions options) const {
  Result result = query("DESCRIBE TABLE " + client::quote_table(table), std::move(options));
  std::vector<Block> blocks;
  while (std::optional<Block> block = result.next()) blocks.push_back(std::move(*block));
  TableInfo info = client::read_description(blocks, {}, impl_->options().limits);
  info.timezone = result.info().timezone;
  return info;
}

std::variant<Result, Insert> Client::run(std::string_view sql, QueryOptions options) const {
  Job job = impl_->job_for(sql, std::move(options));
  std::shared_ptr<const QueryInfo> info = job.info;
  if (job.statement.wants_rows) return Insert(start_insert(impl_, std::move(job)), std::move(info));
  return Result(start_query(impl_, std::move(job)), std::move(info));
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

ServerInfo Client::server(QueryOptions options) const {
  return Lease(impl_, impl_->job_for("", std::move(options))).job().info->server;
}

}  // namespace colwire
