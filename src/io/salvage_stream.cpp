#include "io/salvage_stream.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "compress/frame_header.hpp"

namespace colwire {
namespace {

/// Each lookalike costs a checksum over the size that it claims. ClickHouse's frames hold 1 MiB.
std::optional<FrameHeader> likely_frame_header(std::string_view bytes) {
  constexpr std::uint32_t largest_likely = 16U << 20;
  const std::optional<FrameHeader> header = peek_frame_header(bytes);
  const bool is_likely =
      header && header->plain_bytes <= largest_likely && header->stored_bytes <= 2 * header->plain_bytes + 256;
  return is_likely ? header : std::nullopt;
}

}  // namespace

void Backlog::forget_before(std::uint64_t offset) {
  if (offset <= start_ + bytes_.size() / 2) return;  // Moving the rest must cost less than reading it did.
  bytes_.erase(0, offset - start_);
  start_ = offset;
}

void Backlog::restart_at(std::uint64_t offset) {
  bytes_.clear();
  start_ = offset;
}

SalvageStream::SalvageStream(std::unique_ptr<Source> source, bool compressed, const Limits& limits)
    : source_(std::move(source)), compressed_(compressed), limits_(limits) {}

std::string_view SalvageStream::at(std::uint64_t offset, std::size_t wanted) {
  while (plain_.end() < offset + wanted && !gap_cause_) {
    if (compressed_ ? add_frame() : read_into(plain_)) continue;
    if (!gap_cause_ && source_error_) {
      gap_cause_ = std::exchange(source_error_, std::nullopt);
      placements_.push_back({plain_.end() + 1, {wire_offset_, wire_offset_}});
    }
    break;
  }
  return plain_.from(offset);
}

bool SalvageStream::starts_with_frames() {
  std::uint64_t offset = 0;
  for (int tries = 0; tries < 2; ++tries) {
    const std::optional<FrameHeader> header = likely_frame_header(at(offset, frame_prefix_bytes));
    if (!header) return false;
    const std::string_view frame = at(offset, header->wire_bytes());
    if (frame.size() < header->wire_bytes()) return false;
    if (starts_with_intact_frame(frame)) return true;
    offset += header->wire_bytes();
  }
  return false;
}

std::uint64_t SalvageStream::cross_gap() {
  gap_cause_.reset();
  plain_.restart_at(plain_.end() + 1);
  return plain_.end();
}

SalvageStream::Range SalvageStream::in_file(Range plain) {
  if (!compressed_) return plain;
  const auto holding = [this](std::uint64_t offset) {
    return std::ranges::upper_bound(placements_, offset, {}, &Placement::plain_end)->wire;
  };
  return {holding(plain.begin).begin, holding(plain.end - 1).end};
}

void SalvageStream::forget_frames_before(std::uint64_t offset) {
  while (!placements_.empty() && placements_.front().plain_end <= offset) placements_.pop_front();
}

/// A damaged gzip stream, or the like, has no place to go on from: it ends there.
bool SalvageStream::read_into(Backlog& backlog) {
  std::string_view bytes;
  try {
    if (!source_ended_) bytes = source_->read();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io) throw;
    const bool has_more = error.code() != ErrorCode::truncated;
    source_error_ =
        has_more ? rewrapped(error, error.code(), error.reason() + "; all the rest is lost too", error.location())
                 : error;
  }
  backlog.append(bytes);
  source_ended_ = bytes.empty();
  return !source_ended_;
}

std::string_view SalvageStream::wire_bytes(std::size_t wanted) {
  wire_.forget_before(wire_offset_);
  while (wire_.end() < wire_offset_ + wanted && read_into(wire_)) {
  }
  return wire_.from(wire_offset_).substr(0, wanted);
}

bool SalvageStream::add_frame() {
  const std::uint64_t start = wire_offset_;
  std::string_view bytes = wire_bytes(frame_prefix_bytes);
  if (bytes.empty()) return false;
  if (const std::optional<FrameHeader> header = peek_frame_header(bytes)) bytes = wire_bytes(header->wire_bytes());
  try {
    FrameDecoder decoder(limits_, start);
    decoder.feed(bytes);
    const std::optional<Frame> frame = decoder.next();
    if (!frame) decoder.finish();  // Throws, and says how it was cut.
    plain_.append(frame->data);
    wire_offset_ += frame->wire_bytes;
  } catch (const Error& error) {
    gap_cause_ = error;
    skip_to_intact_frame();
  }
  placements_.push_back({plain_.end() + (gap_cause_ ? 1 : 0), {start, wire_offset_}});
  return !gap_cause_;
}

void SalvageStream::skip_to_intact_frame() {
  for (++wire_offset_; !wire_bytes(1).empty(); ++wire_offset_) {
    const std::optional<FrameHeader> header = likely_frame_header(wire_bytes(frame_prefix_bytes));
    if (header && starts_with_intact_frame(wire_bytes(header->wire_bytes()))) return;
  }
}

}  // namespace colwire
