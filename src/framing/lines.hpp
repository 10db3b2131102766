#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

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
  }

  /// The next line without its end, valid until the next call.
  std::optional<std::string_view> next() {
    enter_line();
    std::string_view line = take(chunk_.size());
    const bool whole = !chunk_.empty();
    if (!whole || inside_line_) line = hold(line);
    if (!whole) return std::nullopt;
    after_cr_ = chunk_.front() == '\r';
    advance(1);
    inside_line_ = false;
    return line;
  }

  /// If the coming line starts with `opening`, offers what follows that to `eat`, as it arrives. That returns how many
  /// bytes it wants, in whole groups of `group` and with no line end, and they are left out of the line unsearched.
  template <typename Eat>
  void divert(std::string_view opening, std::size_t group, Eat&& eat) {
    constexpr std::size_t most_offered = std::size_t{64} << 10;
    enter_line();
    // One group is held, since the chunk may end inside it.
    for (const std::size_t held = opening.size() + group; start_.size() < held && !chunk_.empty();) {
      const std::string_view start = hold(take(held - start_.size()));
      if (start.size() < held || !start.starts_with(opening) || eat(start.substr(opening.size())) == 0) return;
      start_.truncate(opening.size());
      diverted_ += group;
      const std::size_t eaten = eat(chunk_.substr(0, most_offered));
      check_room(eaten);
      diverted_ += eaten;
      advance(eaten);
    }
  }

  /// The start of a line whose end has not come.
  std::string_view unfinished() const { return inside_line_ ? start_.view() : std::string_view(); }

  /// Where the latest line starts.
  std::uint64_t line_offset() const { return line_offset_; }
  std::uint64_t end_offset() const { return end_offset_; }

 private:
  void enter_line() {
    if (!chunk_.empty() && std::exchange(after_cr_, false) && chunk_.front() == '\n') advance(1);
    if (inside_line_) return;
    start_.clear();
    diverted_ = 0;
    line_offset_ = end_offset_ - chunk_.size();
  }

  /// Up to `most` bytes of the line.
  std::string_view take(std::size_t most) {
    std::string_view bytes = chunk_.substr(0, most);
    without_lf_ = std::max(without_lf_, std::min(bytes.find('\n', without_lf_), bytes.size()));
    bytes = bytes.substr(0, without_lf_);
    bytes = bytes.substr(0, bytes.find('\r'));
    check_room(bytes.size());
    advance(bytes.size());
    return bytes;
  }

  std::string_view hold(std::string_view bytes) {
    start_.append(bytes);
    inside_line_ = !start_.empty();
    return start_.view();
  }

  void check_room(std::size_t bytes) const {
    if (start_.size() + diverted_ + bytes > max_bytes_) fail_limit("a packet", "max_frame_bytes", max_bytes_);
  }

  void advance(std::size_t bytes) {
    chunk_.remove_prefix(bytes);
    without_lf_ -= std::min(without_lf_, bytes);
  }

  std::uint64_t max_bytes_;
  std::string_view chunk_;
  std::size_t without_lf_ = 0;  // How much of the chunk is known to have none.
  Buffer start_;
  std::uint64_t diverted_ = 0;
  bool inside_line_ = false;
  bool after_cr_ = false;
  std::uint64_t line_offset_ = 0;
  std::uint64_t end_offset_ = 0;
};

}  // namespace colwire::framing
