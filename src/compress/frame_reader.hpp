#pragma once

#include <colwire/compression.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"
#include "base/final_error.hpp"
#include "base/slabs.hpp"
#include "compress/decompressor.hpp"
#include "compress/frames_ahead.hpp"

namespace colwire {

/// `FrameDecoder`, which describes these calls, with owners for the bytes that go in and come out.
class FrameReader {
 public:
  FrameReader(const Limits& limits, std::uint64_t offset, unsigned threads);

  void feed(std::string_view bytes, Owner owner);
  std::optional<Frame> next();
  std::string_view take_unread();
  void finish();

  /// Of the last frame's data, or null. The frames of one block mostly share one, and adjoin.
  const Owner& owner() const { return plain_owner_; }

 private:
  template <typename Call>
  auto guard(Call call);

  std::optional<Frame> open_next();
  std::string_view front() const;
  bool gather(std::size_t size);

  std::uint64_t max_frame_bytes_;
  std::uint64_t offset_;  // Of the current frame.
  std::string_view unread_;
  Owner unread_owner_;
  Buffer partial_;  // Never holds more than the current frame.
  Slabs slabs_;
  Owner plain_owner_;
  Decompressor decompressor_;
  std::optional<FramesAhead> ahead_;
  FinalError final_error_;
};

}  // namespace colwire
