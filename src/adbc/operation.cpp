#include "adbc/operation.hpp"

#include <utility>

#include "base/fail.hpp"

namespace colwire::adbc {

void Operation::hold(Reader rows) {
  const std::scoped_lock lock(reading_);
  rows_.emplace(std::move(rows));
}

std::optional<Block> Operation::next() {
  const std::scoped_lock lock(reading_);
  if (!stop_.stop_requested()) return rows_.value().next();
  rows_.reset();
  fail(ErrorCode::cancelled, "the query was cancelled, or its statement was used again");
}

void Operation::cancel() {
  stop_.request_stop();
  if (const std::unique_lock lock(reading_, std::try_to_lock); lock) rows_.reset();
}

std::shared_ptr<Operation> Latest::start() {
  cancel();
  auto operation = std::make_shared<Operation>();
  const std::scoped_lock lock(mutex_);
  operation_ = operation;
  return operation;
}

bool Latest::cancel() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Operation> operation = operation_.lock();
  lock.unlock();
  if (operation) operation->cancel();
  return operation != nullptr;
}

}  // namespace colwire::adbc
