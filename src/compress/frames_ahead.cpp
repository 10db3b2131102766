#include "compress/frames_ahead.hpp"

#include <algorithm>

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

std::string_view FramesAhead::open(std::string_view frame, std::string_view following) {
  if (jobs_.empty()) start(frame);
  started_bytes_ -= frame.size();
  while (!jobs_.full()) {
    const std::string_view rest = following.substr(started_bytes_);
    const std::optional<FrameHeader> header = peek_frame_header(rest);
    if (!header || header->wire_bytes() > rest.size() || !may_wait_in_line(*header)) break;
    start(rest.substr(0, header->wire_bytes()));
  }
  return jobs_.finish().plain;
}

void FramesAhead::forget() {
  jobs_.abandon();
  started_bytes_ = 0;
}

void FramesAhead::start(std::string_view frame) {
  Buffer& copy = jobs_.vacant().frame;
  copy.clear();
  copy.append(frame);
  jobs_.start();
  started_bytes_ += frame.size();
}

}  // namespace colwire
