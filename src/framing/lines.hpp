#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"
#include "base/fail.hpp"

namespace colwire::framing {

/// Cuts chunks into lines that end in LF, CR or CRLF. Only a line that spans chunks is copied, and no byte is
/// searched twice for the same character.
class LineSplitter {
 public:
  explicit LineSplitter(std::uint64_t max_bytes) : max_bytes_(max_bytes) {}

  bool drained() const { return chunk_.empty(); }

  /// @pre `drained()`.
  void feed(std::string_view chunk) {
    chunk_ = chunk;
    end_offset_ += chunk.size();
    to_lf_ = distance_to('\n');
    to_cr_ = distance_to('\r');
  }

  /// The next line without its end, valid until the next call.
  std::optional<std::string_view> next() {
    if (after_cr_ && !chunk_.empty()) {
      after_cr_ = false;
      if (chunk_.front() == '\n') advance(1);
    }
    if (!inside_line_) {
      start_.clear();
      line_offset_ = end_offset_ - chunk_.size();
    }
    std::string_view line = chunk_.substr(0, std::min(to_lf_, to_cr_));
    if (start_.size() + line.size() > max_bytes_) fail_limit("a packet", "max_frame_bytes", max_bytes_);
    const bool whole = line.size() < chunk_.size();
    if (whole) after_cr_ = chunk_[line.size()] == '\r';
    advance(line.size() + (whole ? 1 : 0));
    if (!whole || inside_line_) {
      start_.append(line);
      line = start_.view();
    }
    inside_line_ = !whole && !line.empty();
    return whole ? std::optional(line) : std::nullopt;
  }

  /// The start of a line whose end has not come.
  std::string_view unfinished() const { return inside_line_ ? start_.view() : std::string_view(); }

  /// Where the latest line starts.
  std::uint64_t line_offset() const { return line_offset_; }
  std::uint64_t end_offset() const { return end_offset_; }

 private:
  std::size_t distance_to(char end) const { return std::min(chunk_.size(), chunk_.find(end)); }

  void advance(std::size_t bytes) {
    chunk_.remove_prefix(bytes);
    to_lf_ = to_lf_ >= bytes ? to_lf_ - bytes : distance_to('\n');
    to_cr_ = to_cr_ >= bytes ? to_cr_ - bytes : distance_to('\r');
  }

  std::uint64_t max_bytes_;
  std::string_view chunk_;
  std::size_t to_lf_ = 0;
  std::size_t to_cr_ = 0;
  Buffer start_;
  bool inside_line_ = false;
  bool after_cr_ = false;
  std::uint64_t line_offset_ = 0;
  std::uint64_t end_offset_ = 0;
};

}  // namespace colwire::framing
