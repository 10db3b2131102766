#pragma once

#include <cstdint>
#include <string_view>

#include "base/workers.hpp"
#include "compress/decompressor.hpp"

namespace colwire {

/// Opens, on other threads, the frames that have arrived behind the one that is asked for. Bytes that have no owner
/// are copied, so nothing reads them between calls.
class FramesAhead {
 public:
  FramesAhead(unsigned threads, std::uint64_t max_frame_bytes, Slabs& slabs)
      : slabs_(&slabs), jobs_(threads, max_frame_bytes) {}

  /// Whether `open` is to be called for the stream's next frame, or it is as well opened on the spot.
  bool takes(const FrameHeader& header) const { return !jobs_.empty() || is_worth_a_job(header); }

  /// As `Decompressor::open`. `following` is all that has arrived after `frame`, and `owner` is its owner.
  OpenedFrame open(const FrameHeader& header, std::string_view frame, std::string_view following, const Owner& owner);

  /// For when the frames that follow will not be asked for.
  void forget();

 private:
  struct Job {
    explicit Job(std::uint64_t max_frame_bytes) : decompressor(max_frame_bytes) {}
    void run() { opened = decompressor.open(header, frame, std::move(room)); }

    Decompressor decompressor;
    FrameHeader header{};
    std::string_view frame;
    Owner owner;  // Of `frame`, unless that is in `copy`.
    Buffer copy;
    Slabs::Room room;
    OpenedFrame opened;
  };

  static bool is_worth_a_job(const FrameHeader& header);
  void start(const FrameHeader& header, std::string_view frame, Owner owner);

  Slabs* slabs_;
  Pipeline<Job> jobs_;
  std::size_t started_bytes_ = 0;  // Of the frames in `jobs_`.
};

}  // namespace colwire
