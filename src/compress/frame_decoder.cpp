#include <colwire/compression.hpp>

#include <utility>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "base/lending.hpp"
#include "compress/decompressor.hpp"
#include "compress/frame_header.hpp"
#include "compress/frames_ahead.hpp"

namespace colwire {

class FrameDecoder::Impl {
 public:
  Impl(const Limits& limits, std::uint64_t offset, unsigned threads)
      : max_frame_bytes_(limits.max_frame_bytes), offset_(offset), decompressor_(max_frame_bytes_) {
    if (threads > 1) ahead_.emplace(threads, max_frame_bytes_);
  }

  void feed(std::string_view bytes) {
    require_used_up(unread_, "feed");
    unread_ = bytes;
  }

  std::optional<Frame> next() {
    if (!gather(frame_prefix_bytes)) return std::nullopt;
    const FrameHeader header = FrameHeader::read(front().data() + frame_checksum_bytes);
    header.check(max_frame_bytes_);
    if (!gather(header.wire_bytes())) return std::nullopt;

    const std::string_view bytes = take(header.wire_bytes());
    const std::string_view plain =
        ahead_ && ahead_->takes(header) ? ahead_->open(bytes, unread_) : decompressor_.open(bytes);
    return Frame{plain, method_name(header.method), std::exchange(offset_, offset_ + bytes.size()), bytes.size()};
  }

  // The next frame may be long in coming, and a gateway has hundreds of streams waiting for theirs.
  std::string_view take_unread() {
    if (ahead_) ahead_->forget();
    decompressor_.release_memory();
    if (partial_.empty()) partial_ = Buffer();
    return std::exchange(unread_, {});
  }

  void finish() const {
    require_used_up(unread_, "finish");
    if (partial_.empty()) return;
    if (partial_.size() < frame_prefix_bytes) {
      fail(ErrorCode::truncated, "expected the {} bytes that start a compression frame, found {} before the end",
           frame_prefix_bytes, partial_.size());
    }
    fail(ErrorCode::truncated, "expected a compression frame of {} bytes, found {} before the end",
         FrameHeader::read(partial_.data() + frame_checksum_bytes).wire_bytes(), partial_.size());
  }

  /// Runs one of the calls above. Its error gets the frame's offset, and is final.
  template <typename Call>
  auto guard(Call call) {
    return final_error_.guard([&] {
      try {
        return call();
      } catch (const Error& error) {
        throw error.within({.offset = offset_});
      }
    });
  }

 private:
  /// The current frame, as far as it has arrived.
  std::string_view front() const { return partial_.empty() ? unread_ : partial_.view(); }

  /// True once `front()` has `size` bytes. They are copied only if they span chunks.
  bool gather(std::size_t size) {
    if (front().size() >= size) return true;
    const std::string_view piece = unread_.substr(0, size - partial_.size());
    partial_.append(piece);
    unread_.remove_prefix(piece.size());
    return partial_.size() == size;
  }

  /// The result stays valid until the next `gather`.
  std::string_view take(std::size_t size) {
    const std::string_view bytes = front().substr(0, size);
    if (partial_.empty()) unread_.remove_prefix(size);
    partial_.clear();
    return bytes;
  }

  std::uint64_t max_frame_bytes_;
  std::uint64_t offset_;  // Of the current frame.
  std::string_view unread_;
  Buffer partial_;  // Never holds more than the current frame.
  Decompressor decompressor_;
  std::optional<FramesAhead> ahead_;
  FinalError final_error_;
};

FrameDecoder::FrameDecoder(const Limits& limits, std::uint64_t offset, unsigned threads)
    : impl_(std::make_unique<Impl>(limits, offset, thread_count(threads))) {}
FrameDecoder::FrameDecoder(FrameDecoder&&) noexcept = default;
FrameDecoder& FrameDecoder::operator=(FrameDecoder&&) noexcept = default;
FrameDecoder::~FrameDecoder() = default;

void FrameDecoder::feed(std::string_view bytes) {
  impl_->guard([&] { impl_->feed(bytes); });
}

std::optional<Frame> FrameDecoder::next() {
  return impl_->guard([&] { return impl_->next(); });
}

std::string_view FrameDecoder::take_unread() { return impl_->take_unread(); }

void FrameDecoder::finish() {
  impl_->guard([&] { impl_->finish(); });
}

}  // namespace colwire
