#include <colwire/client.hpp>

#include <utility>

#include "client/run_streams.hpp"

namespace colwire {

PendingResult::PendingResult(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
PendingResult::PendingResult(PendingResult&&) noexcept = default;
PendingResult& PendingResult::operator=(PendingResult&&) noexcept = default;
PendingResult::~PendingResult() = default;

bool PendingResult::ready() {
  if (!impl_->next && impl_->source->has_rows_or_end()) impl_->read_next();
  return impl_->next.has_value();
}

std::optional<Block> PendingResult::next() {
  if (!impl_->next) impl_->read_next();
  return *std::exchange(impl_->next, std::nullopt);
}

const Schema& PendingResult::schema() {
  if (!impl_->has_read) impl_->read_next();
  return impl_->reader.schema();
}

Wait PendingResult::wait() const { return impl_->source->run().job().watch.wanted(); }
std::optional<Block> PendingResult::totals() { return impl_->reader.totals(); }
std::optional<Block> PendingResult::extremes() { return impl_->reader.extremes(); }
const QueryInfo& PendingResult::info() const { return *impl_->source->run().job().info; }

PendingInsert::PendingInsert(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
PendingInsert::PendingInsert(PendingInsert&&) noexcept = default;
PendingInsert& PendingInsert::operator=(PendingInsert&&) noexcept = default;
PendingInsert::~PendingInsert() = default;

bool PendingInsert::ready() { return impl_->run->advance(); }
Wait PendingInsert::wait() const { return impl_->run->job().watch.wanted(); }
const Schema& PendingInsert::schema() { return impl_->writer().schema(); }
void PendingInsert::write(const Block& block) { impl_->writer().write(block); }

void PendingInsert::end_rows() {
  if (!impl_->has_ended_rows) impl_->writer().finish();
  impl_->has_ended_rows = true;
}

void PendingInsert::finish() {
  end_rows();
  impl_->run->wait();
}

const QueryInfo& PendingInsert::info() const { return *impl_->run->job().info; }

}  // namespace colwire
