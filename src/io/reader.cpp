#include <colwire/io.hpp>

#include <utility>

#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "io/schema_difference.hpp"

namespace colwire {

class Reader::Impl {
 public:
  explicit Impl(std::unique_ptr<BlockSource> source) : source_(std::move(source)) {}

  const Schema& schema() {
    while (schema_.empty() && !ended_) peeked_ = pull();
    return schema_;
  }

  std::optional<Block> next() {
    last_.reset();  // First, so that its memory can serve the next block.
    if (!rest_) return last_ = peeked_ ? std::exchange(peeked_, std::nullopt) : pull();
    last_ = rest_->block.slice(rest_->first, rest_->block.rows() - rest_->first);
    rest_.reset();
    return last_;
  }

  void put_back(Block block, std::size_t first) { rest_ = {std::move(block), first}; }

  BlockSource* source_if_ended() { return ended_ ? source_.get() : nullptr; }

 private:
  /// The rows of a block from `first` on.
  struct Rest {
    Block block;
    std::size_t first;
  };

  std::optional<Block> pull() {
    if (ended_) return std::nullopt;
    return error_.guard([this] {
      std::optional<Block> block = source_->next();
      ended_ = !block;
      if (block) check(block->schema());
      return block;
    });
  }

  void check(const Schema& schema) {
    ++blocks_;
    if (schema_.empty()) schema_ = schema;
    if (schema.empty() || schema == schema_) return;
    throw Error(ErrorCode::type_mismatch, "the schema changes: " + schema_difference(schema_, schema),
                {.source = source_->name(), .block = blocks_});
  }

  std::unique_ptr<BlockSource> source_;
  Schema schema_;
  std::optional<Block> peeked_;
  std::optional<Rest> rest_;
  std::optional<Block> last_;  // Kept for `for (auto x : reader.next()->column(0).values<T>())`.
  std::uint64_t blocks_ = 0;
  bool ended_ = false;
  FinalError error_;
};

Reader::Reader(std::unique_ptr<BlockSource> source) : impl_(std::make_shared<Impl>(std::move(source))) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

const Schema& Reader::schema() { return impl_->schema(); }
std::optional<Block> Reader::next_including_empty() { return impl_->next(); }
void Reader::put_back(Block block, std::size_t first) noexcept { impl_->put_back(std::move(block), first); }

std::optional<Block> Reader::next() {
  std::optional<Block> block = impl_->next();
  while (block && block->rows() == 0) block = impl_->next();
  return block;
}

std::optional<Block> Reader::totals() {
  BlockSource* source = impl_->source_if_ended();
  return source != nullptr ? source->totals() : std::nullopt;
}

std::optional<Block> Reader::extremes() {
  BlockSource* source = impl_->source_if_ended();
  return source != nullptr ? source->extremes() : std::nullopt;
}

}  // namespace colwire
