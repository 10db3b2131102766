#pragma once

#include <colwire/stream.hpp>

#include <chrono>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.hpp"

namespace colwire::formats {

/// Passes on the bytes of a source, and keeps those around its position, so that other threads can be given a part.
class KeptText final : public Source {
 public:
  /// It keeps that many bytes `behind` its position.
  KeptText(std::unique_ptr<Source> source, std::uint64_t behind) : source_(std::move(source)), behind_(behind) {}

  std::string_view read() override;
  std::string name() const override { return source_->name(); }

  /// The offset of the first byte that is still kept.
  std::uint64_t first() const { return chunks_.empty() ? end_ : chunks_.front().offset; }

  /// Reads ahead to `offset`. False if the source ends first, would keep us waiting, or trickles past `deadline`.
  bool reach(std::uint64_t offset, std::chrono::steady_clock::time_point deadline);

  /// The bytes from `begin` to `end`, for any thread. Its read after those fails. @pre They are kept.
  std::unique_ptr<Source> part(std::uint64_t begin, std::uint64_t end) const;

  /// Has the next read start at `offset`. @pre That is kept.
  void move_to(std::uint64_t offset);

 private:
  struct Chunk {
    std::uint64_t offset;
    std::string_view bytes;
    Owner owner;

    std::uint64_t end() const { return offset + bytes.size(); }
  };
  class Part;

  void read_source();
  void forget_old_chunks();

  std::unique_ptr<Source> source_;
  std::uint64_t behind_;
  std::deque<Chunk> chunks_;
  std::uint64_t position_ = 0;
  std::uint64_t end_ = 0;  // Of what is kept.

  std::string_view unread_;       // Of a chunk that has no owner, and may be all of a large file.
  std::shared_ptr<Buffer> copy_;  // Where such bytes go.
  bool ended_ = false;
  std::exception_ptr failure_;  // It is thrown when the position gets there.
};

}  // namespace colwire::formats
