#pragma once

#include <colwire/stream.hpp>

#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"
#include "base/workers.hpp"

namespace colwire {

/// Writes one gzip member, in pieces that several threads can compress. Each piece may refer to the end of the one
/// before, so the cuts cost next to nothing, and they fall in the same places with any number of threads.
class Deflater {
 public:
  /// `sink` must outlive this.
  Deflater(Sink& sink, unsigned threads) : sink_(&sink), has_helpers_(threads > 1), jobs_(threads) {}

  void write(std::string_view bytes);

  /// Gives the sink enough to decompress all that was written, and after the last bytes the member's end.
  void flush(bool is_last);

 private:
  struct Piece {
    void run();

    Buffer text;  // The end of the piece before, and then its own bytes.
    std::size_t history = 0;
    bool is_last = false;
    Buffer deflated;
  };

  void end_piece(bool is_last);
  void write_oldest();

  Sink* sink_;
  bool has_helpers_;
  bool has_header_ = false;
  Piece next_;
  std::uint32_t checksum_ = 0;
  std::uint32_t size_ = 0;  // It wraps, as the format has it.
  Pipeline<Piece> jobs_;
};

}  // namespace colwire
