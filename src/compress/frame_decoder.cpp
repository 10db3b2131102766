#include <colwire/compression.hpp>

#include <utility>

#include "base/fail.hpp"
#include "base/lending.hpp"
#include "compress/frame_header.hpp"
#include "compress/frame_reader.hpp"

namespace colwire {

/// An error in `call` gets the frame's offset, and is final.
template <typename Call>
auto FrameReader::guard(Call call) {
  return final_error_.guard([&] {
    try {
      return call();
    } catch (const Error& error) {
      throw error.within({.offset = offset_});
    }
  });
}

FrameReader::FrameReader(const Limits& limits, std::uint64_t offset, unsigned threads)
    : max_frame_bytes_(limits.max_frame_bytes), offset_(offset), decompressor_(max_frame_bytes_) {
  if (thread_count(threads) > 1) ahead_.emplace(thread_count(threads), max_frame_bytes_, slabs_);
}

void FrameReader::feed(std::string_view bytes, Owner owner) {
  guard([&] { require_used_up(unread_, "feed"); });
  unread_ = bytes;
  unread_owner_ = std::move(owner);
}

std::optional<Frame> FrameReader::next() {
  plain_owner_.reset();
  std::optional<Frame> frame = guard([this] { return open_next(); });
  if (!frame) unread_owner_.reset();
  return frame;
}

std::optional<Frame> FrameReader::open_next() {
  if (!gather(frame_prefix_bytes)) return std::nullopt;
  const FrameHeader header = FrameHeader::read(front().data() + frame_checksum_bytes);
  header.check(max_frame_bytes_);
  if (!gather(header.wire_bytes())) return std::nullopt;

  const std::string_view bytes = front().substr(0, header.wire_bytes());
  if (partial_.empty()) unread_.remove_prefix(bytes.size());
  partial_.clear();  // Its bytes stay until the next `gather`.

  OpenedFrame opened = ahead_ && ahead_->takes(header) ? ahead_->open(header, bytes, unread_, unread_owner_)
                                                       : decompressor_.open(header, bytes, room_for(header, slabs_));
  plain_owner_ = std::move(opened.owner);
  return Frame{opened.plain, method_name(header.method), std::exchange(offset_, offset_ + bytes.size()), bytes.size()};
}

// The next frame may be long in coming, and a gateway has hundreds of streams waiting for theirs.
std::string_view FrameReader::take_unread() {
  if (ahead_) ahead_->forget();
  decompressor_.release_memory();
  plain_owner_.reset();
  unread_owner_.reset();
  if (partial_.empty()) partial_ = Buffer();
  return std::exchange(unread_, {});
}

void FrameReader::finish() {
  guard([this] {
    require_used_up(unread_, "finish");
    if (partial_.empty()) return;
    if (partial_.size() < frame_prefix_bytes) {
      fail(ErrorCode::truncated, "expected the {} bytes that start a compression frame, found {} before the end",
           frame_prefix_bytes, partial_.size());
    }
    fail(ErrorCode::truncated, "expected a compression frame of {} bytes, found {} before the end",
         FrameHeader::read(partial_.data() + frame_checksum_bytes).wire_bytes(), partial_.size());
  });
}

/// The current frame, as far as it has arrived.
std::string_view FrameReader::front() const { return partial_.empty() ? unread_ : partial_.view(); }

/// True once `front()` has `size` bytes. They are copied only if they span chunks.
bool FrameReader::gather(std::size_t size) {
  if (front().size() >= size) return true;
  const std::string_view piece = unread_.substr(0, size - partial_.size());
  partial_.append(piece);
  unread_.remove_prefix(piece.size());
  return partial_.size() == size;
}

class FrameDecoder::Impl : public FrameReader {
  using FrameReader::FrameReader;
};

FrameDecoder::FrameDecoder(const Limits& limits, std::uint64_t offset, unsigned threads)
    : impl_(std::make_unique<Impl>(limits, offset, threads)) {}
FrameDecoder::FrameDecoder(FrameDecoder&&) noexcept = default;
FrameDecoder& FrameDecoder::operator=(FrameDecoder&&) noexcept = default;
FrameDecoder::~FrameDecoder() = default;

void FrameDecoder::feed(std::string_view bytes) { impl_->feed(bytes, nullptr); }
std::optional<Frame> FrameDecoder::next() { return impl_->next(); }
std::string_view FrameDecoder::take_unread() { return impl_->take_unread(); }
void FrameDecoder::finish() { impl_->finish(); }

}  // namespace colwire
