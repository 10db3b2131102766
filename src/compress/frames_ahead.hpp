#pragma once

#include <cstdint>
#include <string_view>

#include "base/workers.hpp"
#include "compress/decompressor.hpp"

namespace colwire {

/// Opens, on other threads, the frames that have arrived behind the one that is asked for. It works on copies, so
/// nothing reads the caller's bytes between calls.
class FramesAhead {
 public:
  FramesAhead(unsigned threads, std::uint64_t max_frame_bytes) : jobs_(threads, max_frame_bytes) {}

  /// Whether `open` is to be called for the stream's next frame, or it is as well opened on the spot.
  bool takes(const FrameHeader& header) const { return !jobs_.empty() || is_worth_a_job(header); }

  /// As `Decompressor::open`. `following` is all that has arrived after `frame`.
  std::string_view open(std::string_view frame, std::string_view following);

  /// For when the frames that follow will not be asked for.
  void forget();

 private:
  struct Job {
    explicit Job(std::uint64_t max_frame_bytes) : decompressor(max_frame_bytes) {}
    void run() { plain = decompressor.open(frame.view()); }

    Decompressor decompressor;
    Buffer frame;
    std::string_view plain;
  };

  static bool is_worth_a_job(const FrameHeader& header);
  void start(std::string_view frame);

  Pipeline<Job> jobs_;
  std::size_t started_bytes_ = 0;  // Of the frames in `jobs_`.
};

}  // namespace colwire
