#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "client/parting.hpp"
#include "client/pool.hpp"

namespace colwire::client {

/// A job from its turn in the pool to its end, in steps. It blocks only in `wait`, and in ending for `Waiter::caller`.
/// The connection goes back as soon as the job ends or fails, however long this lives. A failure is final.
class Run {
 public:
  enum class Purpose { query, insert, connection, ping };

  /// The first step is to reach a server and to start there.
  Run(std::shared_ptr<Pool> pool, Job job, Purpose purpose, Waiter waiter);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() { end(); }

  const Job& job() const { return job_; }
  std::string source() const;

  /// Goes on with the step as far as it can. True if that has ended.
  bool advance();
  void wait();

  // The further steps. Each needs the one before it to have ended.

  void fetch();
  void write(const Block& block);
  void finish();

  /// What `fetch` got: nothing at the end of the result.
  std::optional<Block> take_block() { return std::exchange(block_, std::nullopt); }

  /// Of an insert that has started.
  const Schema& schema() const { return schema_; }

  /// Whether the server has said that the job succeeded.
  bool has_succeeded() const { return job_.succeeded; }

 private:
  Connection& connection() const { return *lease_->connection(); }
  bool settle();
  void end() noexcept;

  Task<> open();
  Task<> resume();
  Task<> start();
  Task<> receive();
  Task<> commit();

  Job job_;
  Purpose purpose_;
  Waiter waiter_;
  ProcessMark process_;
  std::unique_ptr<Pool::Lease> lease_;
  std::optional<Task<>> step_;
  std::exception_ptr failure_;
  std::optional<Block> block_;
  Schema schema_;
};

}  // namespace colwire::client
