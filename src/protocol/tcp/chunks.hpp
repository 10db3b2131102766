#pragma once

#include <colwire/stream.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

#include "base/output.hpp"

// The protocol's chunked mode: a packet is any number of chunks, each a 32-bit size and that many bytes, and then a
// size of 0.

namespace colwire::tcp {

/// Takes the sizes out of a chunked stream that is cut anywhere.
class ChunkDecoder {
 public:
  /// Consumes the front of `wire`, and returns the packet bytes in it. They are none only if `wire` is used up.
  std::string_view next(std::string_view& wire) {
    while (missing_ == 0 && !wire.empty()) {
      size_ |= std::uint32_t{static_cast<std::uint8_t>(wire.front())} << size_bits_;
      wire.remove_prefix(1);
      size_bits_ = (size_bits_ + 8) % 32;
      if (size_bits_ == 0) missing_ = std::exchange(size_, 0);
    }
    const std::string_view bytes = wire.substr(0, missing_);
    wire.remove_prefix(bytes.size());
    missing_ -= static_cast<std::uint32_t>(bytes.size());
    return bytes;
  }

 private:
  std::uint32_t missing_ = 0;
  std::uint32_t size_ = 0;
  unsigned size_bits_ = 0;
};

/// Gathers packets for a sink, in chunks or as they are.
class PacketSink final : public Sink {
 public:
  explicit PacketSink(Sink& target) : out_(target) {}

  void use_chunks(bool chunked) { chunked_ = chunked; }

  void write(std::string_view bytes) override {
    constexpr std::size_t max_chunk_bytes = std::size_t{1} << 30;
    while (!bytes.empty()) {
      const std::string_view chunk = bytes.substr(0, max_chunk_bytes);
      if (chunked_) out_.fixed(static_cast<std::uint32_t>(chunk.size()));
      // A server takes an end of the stream between a packet's header and its block for the end of an INSERT's rows,
      // and commits. So those two never reach the sink apart.
      out_.write(chunk.substr(0, 1));
      out_.write(chunk.substr(1));
      bytes.remove_prefix(chunk.size());
    }
  }

  void end_packet() {
    if (chunked_) out_.fixed(std::uint32_t{0});
  }

  /// Gives the target all that has gathered.
  void send() { out_.drain(); }

 private:
  Output out_;
  bool chunked_ = false;
};

}  // namespace colwire::tcp
