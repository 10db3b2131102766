#pragma once

#include <colwire/client.hpp>

#include <deque>
#include <optional>

#include "client/run.hpp"

// A run as a stream of blocks. Blocking and pending queries differ only in who waits.

namespace colwire::client {

class QuerySource final : public BlockSource {
 public:
  QuerySource(std::shared_ptr<Pool> pool, Job job, Waiter waiter)
      : run_(new Run(std::move(pool), std::move(job), Run::Purpose::query, waiter)) {}

  const Run& run() const { return *run_; }

  /// Never blocks. True once `next` would not, up to a block that has rows or the end.
  bool has_rows_or_end() {
    while (arrived_.empty() || arrived_.back().rows() == 0) {
      if (!run_->advance()) return false;
      std::optional<Block> block = run_->take_block();
      if (run_->has_succeeded()) break;
      if (block && (block->rows() != 0 || arrived_.empty())) arrived_.push_back(std::move(*block));
      if (arrived_.empty() || arrived_.back().rows() == 0) run_->fetch();
    }
    return true;
  }

  std::optional<Block> next() override {
    if (!arrived_.empty()) {
      Block block = std::move(arrived_.front());
      arrived_.pop_front();
      return block;
    }
    while (true) {
      run_->wait();
      if (std::optional<Block> block = run_->take_block(); block || run_->has_succeeded()) return block;
      run_->fetch();
    }
  }

  std::optional<Block> totals() override { return run_->job().totals; }
  std::optional<Block> extremes() override { return run_->job().extremes; }
  std::string name() const override { return run_->source(); }

 private:
  ProcessBound<Run> run_;
  std::deque<Block> arrived_;
};

class InsertSink final : public BlockSink {
 public:
  InsertSink(std::shared_ptr<Pool> pool, Job job, Waiter waiter)
      : run_(new Run(std::move(pool), std::move(job), Run::Purpose::insert, waiter)),
        waits_(waiter == Waiter::caller) {}

  Run& run() { return *run_; }

  void write(const Block& block) override {
    run_->write(block);
    if (waits_) run_->wait();
  }

  void finish() override {
    run_->finish();
    if (waits_) run_->wait();
  }

 private:
  ProcessBound<Run> run_;
  bool waits_;
};

}  // namespace colwire::client

namespace colwire {

class PendingResult::Impl {
 public:
  explicit Impl(std::unique_ptr<client::QuerySource> owned) : source(owned.get()), reader(std::move(owned)) {}

  void read_next() {
    next.emplace(reader.next());
    has_read = true;
  }

  client::QuerySource* source;
  Reader reader;
  bool has_read = false;
  std::optional<std::optional<Block>> next;  ///< Taken from the reader, which could hide that it holds one.
};

class PendingInsert::Impl {
 public:
  explicit Impl(std::unique_ptr<client::InsertSink> sink) : run(&sink->run()), sink_(std::move(sink)) {}

  /// Waits for the schema.
  Writer& writer() {
    if (writer_) return *writer_;
    run->wait();
    return writer_.emplace(run->schema(), std::move(sink_));
  }

  client::Run* run;
  bool has_ended_rows = false;

 private:
  std::unique_ptr<client::InsertSink> sink_;
  std::optional<Writer> writer_;
};

}  // namespace colwire
