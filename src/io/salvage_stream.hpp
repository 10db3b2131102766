#pragma once

#include <colwire/compression.hpp>
#include <colwire/error.hpp>

#include <deque>
#include <memory>
#include <optional>
#include <string>

namespace colwire {

/// The stretch of a stream that is still needed, addressed by offsets in the stream.
class Backlog {
 public:
  std::uint64_t end() const { return start_ + bytes_.size(); }
  std::string_view from(std::uint64_t offset) const { return std::string_view(bytes_).substr(offset - start_); }
  void append(std::string_view bytes) { bytes_ += bytes; }
  void forget_before(std::uint64_t offset);

  /// Forgets everything, and goes on at `offset`.
  void restart_at(std::uint64_t offset);

 private:
  std::uint64_t start_ = 0;
  std::string bytes_;
};

/// The plain bytes of a damaged file. Where frames are lost there is a gap, which takes one offset and has no bytes.
class SalvageStream {
 public:
  SalvageStream(std::unique_ptr<Source> source, bool compressed, const Limits& limits);

  std::string name() const { return source_->name(); }

  /// The bytes from `offset` on: `wanted` or more, unless a gap or the end comes first. Valid until the next call.
  std::string_view at(std::uint64_t offset, std::size_t wanted);

  /// Whether the plain bytes are themselves frames, of which the first or the second is intact. @pre None is forgotten.
  bool starts_with_frames();

  /// Why `at` stops where it does, unless that is just the end.
  const std::optional<Error>& gap_cause() const { return gap_cause_; }

  /// Moves past the gap at which `at` has stopped, and returns the next offset. @pre `gap_cause()`.
  std::uint64_t cross_gap();

  /// `at` is not asked about earlier bytes any more.
  void forget_before(std::uint64_t offset) { plain_.forget_before(offset); }

  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
  };

  /// Where `plain`, which is not empty, stands in the file: whole frames.
  Range in_file(Range plain);

  /// `in_file` is not asked about earlier bytes any more.
  void forget_frames_before(std::uint64_t offset);

 private:
  bool read_into(Backlog& backlog);
  std::string_view wire_bytes(std::size_t wanted);
  bool add_frame();
  void skip_to_intact_frame();

  std::unique_ptr<Source> source_;
  bool compressed_;
  Limits limits_;
  bool source_ended_ = false;
  std::optional<Error> source_error_;
  Backlog plain_;
  std::optional<Error> gap_cause_;

  // For frames.
  struct Placement {
    std::uint64_t plain_end;
    Range wire;
  };
  Backlog wire_;
  std::uint64_t wire_offset_ = 0;
  std::deque<Placement> placements_;
};

}  // namespace colwire
