#include <colwire/inserter.hpp>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/fail.hpp"
#include "base/fork.hpp"
#include "client/match_columns.hpp"
#include "client/quoting.hpp"
#include "client/watch.hpp"
#include "insert/sender.hpp"

namespace colwire {

using inserting::Batch;

class Inserter<Block>::Impl {
 public:
  Impl(const Client& client, std::string_view table, InserterOptions options, MakeGatherer make)
      : options_(std::move(options)),
        questions_(client, options_.query, options_.retries),
        sender_(questions_, sql::quote_table(table), options_.retries, options_.accept_duplicates) {
    if (options_.max_rows == 0 || options_.max_bytes == 0 || options_.max_held_bytes == 0 ||
        options_.period.count() < 0) {
      fail(ErrorCode::invalid_argument, "max_rows, max_bytes and max_held_bytes must be above 0, and period not below");
    }
    inserting::refuse_own_token(client, options_.query);
    // One batch must be able to fill while another is sent.
    options_.max_bytes = std::min(options_.max_bytes, options_.max_held_bytes - options_.max_held_bytes / 2);
    options_.period = std::min<std::chrono::milliseconds>(options_.period, std::chrono::years(1));

    const TableInfo info = questions_.try_insert(table, options_.columns);
    schema_ = info.schema;
    casting_ = {info.timezone, options_.round, options_.null_as_default, client.options().limits};
    std::vector<std::string> names;
    for (const Field& field : schema_) names.push_back(field.name);
    statement_ = fmt::format("INSERT INTO {}{} FORMAT Native", sql::quote_table(table), client::column_list(names));
    if (make != nullptr) gatherer_ = make(schema_, casting_);
    thread_ = std::jthread([this] { send_batches(); });
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    const std::scoped_lock lock(mutex_);
    close();
  }

  const Schema& schema() const { return schema_; }

  void write_row(const void* row) {
    const Lock lock = admit();
    gathered_bytes_ = gatherer_->append(row);
    ++gathered_rows_;
    note_written(1);
  }

  void write(const Block& given) {
    const Block block = detached(client::match_columns(given, schema_, casting_));
    const std::size_t bytes = bytes_of(block);
    const Lock lock = admit();
    if (block.rows() == 0) return;
    keep_gathered();
    const std::size_t bytes_a_row = std::max<std::size_t>(bytes / block.rows(), 1);
    for (std::size_t first = 0; first < block.rows();) {
      const std::size_t rows = std::min({block.rows() - first, options_.max_rows - open_.rows,
                                         (options_.max_bytes - open_.bytes - 1) / bytes_a_row + 1});
      open_.add(rows == block.rows() ? block : block.slice(first, rows), rows * bytes_a_row);
      first += rows;
      note_written(rows);
    }
  }

  void flush(bool is_last) {
    Lock lock = enter();
    is_last ? close() : seal();
    progressed_.wait(
        lock, [&, written = counters_.accepted_rows] { return failure_ || counters_.confirmed_rows >= written; });
    if (failure_) std::rethrow_exception(failure_);
  }

  InserterCounters counters() {
    const Lock lock = enter();
    InserterCounters now = counters_;
    now.held_bytes = held_bytes();
    now.retries = sender_.retries_made();
    return now;
  }

  std::vector<UnstoredBlock> take_unstored() {
    const Lock lock = enter();
    std::vector<UnstoredBlock> unstored;
    if (!failure_) return unstored;
    seal();
    for (Delivery delivery = delivery_; !sealed_.empty(); sealed_.pop_front(), delivery = Delivery::unsent) {
      for (const Block& block : sealed_.front().blocks) unstored.push_back({block, delivery});
    }
    counters_.held_bytes = 0;
    return unstored;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  Lock enter() {
    if (process_.is_inherited())
      fail(ErrorCode::invalid_argument, "the inserter belongs to the parent of this process");
    return Lock(mutex_);
  }

  Lock admit() {
    Lock lock = enter();
    progressed_.wait(lock, [this] { return failure_ || is_closed_ || held_bytes() < options_.max_held_bytes; });
    if (failure_) std::rethrow_exception(failure_);
    if (is_closed_) fail(ErrorCode::invalid_argument, "the inserter is finished");
    return lock;
  }

  std::size_t open_rows() const { return open_.rows + gathered_rows_; }
  std::size_t open_bytes() const { return open_.bytes + gathered_bytes_; }
  std::size_t held_bytes() const { return counters_.held_bytes + open_bytes(); }

  void note_written(std::size_t rows) {
    counters_.accepted_rows += rows;
    if (open_rows() >= options_.max_rows || open_bytes() >= options_.max_bytes) {
      seal();
    } else if (open_rows() == rows) {
      due_ = client::Clock::now() + options_.period;
      has_work_.notify_one();
    }
  }

  void keep_gathered() {
    if (gathered_rows_ != 0) open_.add(gatherer_->finish(), gathered_bytes_);
    gathered_rows_ = gathered_bytes_ = 0;
  }

  void seal() {
    keep_gathered();
    if (open_.rows == 0) return;
    counters_.held_bytes += open_.bytes;
    sealed_.push_back(std::exchange(open_, {}));
    has_work_.notify_one();
  }

  void close() {
    is_closed_ = true;
    has_work_.notify_one();
    progressed_.notify_all();
  }

  /// False once all is sent and no more can come.
  bool await_batch(Lock& lock) {
    while (sealed_.empty()) {
      if (open_rows() == 0) {
        if (is_closed_) return false;
        has_work_.wait(lock);
      } else if (is_closed_ || has_work_.wait_until(lock, due_) == std::cv_status::timeout) {
        seal();
      }
    }
    return true;
  }

  void send_batches() try {
    for (Lock lock(mutex_); await_batch(lock); sealed_.pop_front()) {
      const Batch& batch = sealed_.front();  // A deque's elements stay where they are.
      lock.unlock();
      sender_.send(statement_, options_.query, batch);
      lock.lock();
      counters_.confirmed_rows += batch.rows;
      counters_.held_bytes -= batch.bytes;
      ++counters_.batches;
      progressed_.notify_all();
    }
  } catch (const Error& error) {
    give_up(error.delivery().value_or(Delivery::unconfirmed));
  } catch (...) {
    give_up(Delivery::unconfirmed);
  }

  void give_up(Delivery delivery) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    delivery_ = delivery;
    progressed_.notify_all();
  }

  InserterOptions options_;
  inserting::Questions questions_;
  inserting::Sender sender_;
  Schema schema_;
  CastOptions casting_;
  std::string statement_;
  ProcessMark process_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable progressed_;
  std::unique_ptr<detail::RowGatherer> gatherer_;  // It has the last rows of the open batch.
  std::size_t gathered_rows_ = 0;
  std::size_t gathered_bytes_ = 0;
  Batch open_;
  client::Clock::time_point due_;
  std::deque<Batch> sealed_;   // The first is being sent.
  InserterCounters counters_;  // Its `held_bytes` are those of the sealed batches.
  bool is_closed_ = false;
  std::exception_ptr failure_;
  Delivery delivery_ = Delivery::unsent;  // Of the batch that failed.

  std::jthread thread_;  // Last, so that it sends the rest before anything is destroyed.
};

Inserter<Block>::Inserter(const Client& client, std::string_view table, InserterOptions options, MakeGatherer make)
    : impl_(ProcessBound<Impl>(new Impl(client, table, std::move(options), make))) {}

Inserter<Block>::Inserter(Inserter&&) noexcept = default;
Inserter<Block>& Inserter<Block>::operator=(Inserter&&) noexcept = default;
Inserter<Block>::~Inserter() = default;

const Schema& Inserter<Block>::schema() const { return impl_->schema(); }
void Inserter<Block>::write(const Block& block) { impl_->write(block); }
void Inserter<Block>::write_row(const void* row) { impl_->write_row(row); }
void Inserter<Block>::flush() { impl_->flush(/*is_last=*/false); }
void Inserter<Block>::finish() { impl_->flush(/*is_last=*/true); }
InserterCounters Inserter<Block>::counters() const { return impl_->counters(); }
std::vector<UnstoredBlock> Inserter<Block>::take_unstored() { return impl_->take_unstored(); }

}  // namespace colwire
