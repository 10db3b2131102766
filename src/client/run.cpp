#include "client/run.hpp"

#include <utility>

#include "base/fail.hpp"
#include "client/attempt.hpp"
#include "client/parameters.hpp"
#include "client/url.hpp"
#include "client/verdict.hpp"

namespace colwire::client {

Run::Run(std::shared_ptr<Pool> pool, Job job, Purpose purpose, Waiter waiter)
    : job_(std::move(job)), purpose_(purpose), waiter_(waiter), lease_(std::make_unique<Pool::Lease>(std::move(pool))) {
  job_.info->query_id = job_.options.query_id;
  job_.info->format = job_.statement.format;
  step_.emplace(open());
}

std::string Run::source() const {
  const Endpoint& endpoint = job_.info->server.endpoint;
  return endpoint.port != 0 ? to_string(endpoint) : "";
}

bool Run::advance() {
  if (process_.is_inherited()) fail(ErrorCode::invalid_argument, "the query belongs to the parent of this process");
  if (step_ && !step_->done()) job_.watch.resume();
  return settle();
}

void Run::wait() {
  if (process_.is_inherited()) advance();
  for (; !settle(); job_.watch.resume()) job_.watch.block();
}

bool Run::settle() {
  if (step_ && !step_->done()) return false;
  try {
    if (step_) step_->result();
  } catch (const Error& error) {
    failure_ = std::make_exception_ptr(judged(error.within({.source = source()}), job_));
  } catch (...) {
    failure_ = std::current_exception();
  }
  step_.reset();
  if (failure_ || job_.succeeded) end();
  if (failure_) std::rethrow_exception(failure_);
  return true;
}

void Run::end() noexcept {
  step_.reset();
  if (lease_) part(std::move(lease_), job_, job_.watch.has_timed_out() ? Waiter::background : waiter_);
}

void Run::fetch() {
  wait();
  if (!job_.succeeded) step_.emplace(receive());
}

void Run::write(const Block& block) {
  wait();
  if (block.rows() != 0) step_.emplace(connection().write_block(job_, block));
}

void Run::finish() {
  wait();
  if (!job_.succeeded) step_.emplace(commit());
}

Task<> Run::open() {
  job_.watch.check();
  co_await lease_->wait_for_turn(job_);
  while (lease_->reuse()) {
    // Starting rewrites both.
    std::string sql = job_.statement.sql;
    std::map<std::string, std::string> params = job_.options.params;
    const std::optional<Error> error = co_await attempt(resume());
    if (!error) co_return;
    if (!is_unreachable(*error, job_) || !connection().died_resting(job_)) throw Error(*error);
    lease_->discard(error->code() == ErrorCode::timeout);
    job_.statement.sql = std::move(sql);
    job_.options.params = std::move(params);
    job_.info->server = ServerInfo();
    job_.was_sent |= std::exchange(job_.sent, false);
  }
  co_await lease_->connect(job_);
  job_.info->server = connection().server();
  co_await start();
}

Task<> Run::resume() {
  job_.info->server = connection().server();
  co_await connection().resume(job_, lease_->is_doubtful() && purpose_ != Purpose::ping);
  co_await start();
}

Task<> Run::start() {
  if (purpose_ == Purpose::ping) co_await connection().ping(job_);
  job_.succeeded = purpose_ == Purpose::ping || purpose_ == Purpose::connection;
  if (job_.succeeded) co_return;

  job_.info->timezone = co_await connection().timezone_for(job_);
  write_parameters(job_, lease_->pool().options());
  if (const auto on_start = std::exchange(job_.options.on_start, nullptr))
    job_.watch.call([&] { on_start(*job_.info); });
  if (purpose_ == Purpose::query) {
    co_await connection().start_query(job_);
  } else {
    schema_ = co_await connection().start_insert(job_);
  }
}

Task<> Run::receive() {
  block_ = co_await connection().next_block(job_);
  if (block_) co_return;
  const Statement::Leaves leaves = job_.statement.leaves;
  if (leaves == Statement::Leaves::database || leaves == Statement::Leaves::settings)
    lease_->pool().keep(job_.statement);
  job_.succeeded = true;
}

Task<> Run::commit() {
  co_await connection().finish_insert(job_);
  job_.succeeded = true;
}

}  // namespace colwire::client
