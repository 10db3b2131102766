#include "formats/input/kept_text.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"

namespace colwire::formats {

class KeptText::Part final : public Source {
 public:
  explicit Part(std::deque<Chunk> chunks) : chunks_(std::move(chunks)) {}

  std::string_view read() override {
    if (std::exchange(has_read_, true) && !chunks_.empty()) chunks_.pop_front();
    if (chunks_.empty()) fail(ErrorCode::truncated, "the part ends here");
    return chunks_.front().bytes;
  }

 private:
  std::deque<Chunk> chunks_;
  bool has_read_ = false;
};

std::string_view KeptText::read() {
  forget_old_chunks();
  if (position_ == end_ && !ended_) read_source();
  if (position_ == end_ && failure_) std::rethrow_exception(failure_);
  if (position_ == end_) return {};
  const Chunk& chunk = *std::ranges::upper_bound(chunks_, position_, {}, &Chunk::end);
  return chunk.bytes.substr(std::exchange(position_, chunk.end()) - chunk.offset);
}

bool KeptText::reach(std::uint64_t offset, std::chrono::steady_clock::time_point deadline) {
  while (end_ < offset && !ended_) {
    const Readiness readiness = unread_.empty() ? source_->readiness() : Readiness::always;
    if (readiness == Readiness::unknown) break;
    if (readiness == Readiness::now && std::chrono::steady_clock::now() > deadline) break;
    read_source();
  }
  return end_ >= offset;
}

std::unique_ptr<Source> KeptText::part(std::uint64_t begin, std::uint64_t end) const {
  std::deque<Chunk> chunks;
  for (auto chunk = std::ranges::upper_bound(chunks_, begin, {}, &Chunk::end); begin < end; ++chunk) {
    chunks.push_back({begin, chunk->bytes.substr(begin - chunk->offset, end - begin), chunk->owner});
    begin = chunk->end();
  }
  return std::make_unique<Part>(std::move(chunks));
}

void KeptText::move_to(std::uint64_t offset) {
  position_ = offset;
  forget_old_chunks();
}

void KeptText::read_source() try {
  constexpr std::size_t copy_bytes = std::size_t{1} << 20;
  constexpr std::size_t least_room = copy_bytes / 8;
  if (!copy_ || copy_bytes - copy_->size() < least_room) {
    copy_ = std::make_shared<Buffer>();
    copy_->room(copy_bytes);
  }
  const std::span<char> room(copy_->end(), copy_bytes - copy_->size());
  Chunk chunk{end_, {}, nullptr};
  if (unread_.empty()) {
    unread_ = source_->read_into(room);
    if (unread_.data() != room.data()) chunk.owner = source_->owner();
  }
  ended_ = unread_.empty();
  if (ended_) return;

  chunk.bytes = unread_.substr(0, chunk.owner ? unread_.size() : room.size());
  unread_.remove_prefix(chunk.bytes.size());
  end_ += chunk.bytes.size();
  if (!chunk.owner) {
    chunk.bytes.data() == room.data() ? copy_->commit(room.data() + chunk.bytes.size()) : copy_->append(chunk.bytes);
    chunk = {chunk.offset, {room.data(), chunk.bytes.size()}, copy_};
  }
  chunks_.push_back(std::move(chunk));
} catch (...) {
  failure_ = std::current_exception();
  ended_ = true;
}

void KeptText::forget_old_chunks() {
  while (!chunks_.empty() && chunks_.front().end() + behind_ < position_) chunks_.pop_front();
}

}  // namespace colwire::formats
