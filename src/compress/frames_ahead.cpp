#include "compress/frames_ahead.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"

namespace colwire {
namespace {

/// Several larger frames at once would be more memory than anyone has agreed to. ClickHouse's are 1 MiB.
/// The header of a Multiple frame does not tell how large its inner layers are.
bool may_wait_in_line(const FrameHeader& header) {
  constexpr std::uint32_t largest = 4U << 20;
  return header.method != Method::multiple && std::max(header.plain_bytes, header.stored_bytes) <= largest;
}

}  // namespace

bool FramesAhead::is_worth_a_job(const FrameHeader& header) {
  constexpr std::uint32_t smallest = 32U << 10;
  return header.plain_bytes >= smallest && may_wait_in_line(header);
}

OpenedFrame FramesAhead::open(const FrameHeader& header, std::string_view frame, std::string_view following,
                              const Owner& owner) {
  if (jobs_.empty()) start(header, frame, nullptr);
  // Only in a mapped file that has changed can a frame differ from what was seen of it ahead.
  if (frame.size() != jobs_.oldest().frame.size()) fail(ErrorCode::corrupt, "the frame has changed while it was read");
  started_bytes_ -= frame.size();
  while (!jobs_.full()) {
    const std::string_view rest = following.substr(started_bytes_);
    const std::optional<FrameHeader> next = peek_frame_header(rest);
    if (!next || next->wire_bytes() > rest.size() || !may_wait_in_line(*next)) break;
    start(*next, rest.substr(0, next->wire_bytes()), owner);
  }
  return std::move(jobs_.finish().opened);
}

void FramesAhead::forget() {
  jobs_.abandon();
  started_bytes_ = 0;
}

void FramesAhead::start(const FrameHeader& header, std::string_view frame, Owner owner) {
  Job& job = jobs_.vacant();
  job.copy.clear();
  if (!owner) job.copy.append(frame);
  job.header = header;
  job.frame = owner ? frame : job.copy.view();
  job.owner = std::move(owner);
  job.room = room_for(header, *slabs_);
  jobs_.start();
  started_bytes_ += frame.size();
}

}  // namespace colwire
