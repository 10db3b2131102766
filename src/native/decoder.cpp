#include <colwire/native.hpp>

#include "base/budget.hpp"
#include "base/final_error.hpp"
#include "base/lending.hpp"
#include "compress/frame_header.hpp"
#include "compress/frame_reader.hpp"
#include "native/block_reader.hpp"
#include "native/diagnosis.hpp"

namespace colwire {
namespace {

/// Small chunks are often consecutive stretches of one buffer, and each ends before the hardware has begun to fetch
/// ahead. A prefetch of any address is harmless.
void prefetch_after(std::string_view chunk) {
  constexpr std::size_t distance = 4096;
  if (chunk.size() > distance) return;
  for (std::size_t at = 0; at < chunk.size(); at += 64) __builtin_prefetch(chunk.data() + distance + at);
}

}  // namespace

class Decoder::Impl {
 public:
  explicit Impl(DecodeOptions options)
      : options_(std::move(options)), budget_(options_.limits.max_block_bytes), blocks_(options_) {
    if (options_.compressed) frames_.emplace(options_.limits, 0, options_.threads);
  }

  void feed(std::string_view bytes, Owner owner) {
    require_used_up(in_.available(), "feed");
    prefetch_after(bytes);
    if (!frames_) return add_plain(bytes, std::move(owner));
    first_frame_ += bytes.substr(0, frame_prefix_bytes - first_frame_.size());
    frames_->feed(bytes, std::move(owner));
  }

  std::optional<Block> next() {
    while (!in_.available().empty() || next_frame()) {
      if (!failure_) {
        if (std::optional<Block> block = advance()) return block;
      }
      if (!failure_) continue;
      // What failed as a block may yet turn out to be the server's report of its own failure.
      in_.advance(in_.available().size());
      if (std::optional<Error> error = trailer_.server_error(false)) throw error->within({.block = block_number_});
      if (!trailer_.suspects_trailer()) throw Error(*failure_);
    }
    in_.release_chunk();
    return std::nullopt;
  }

  std::string_view take_unread() {
    in_.release_chunk();
    if (!frames_) return in_.take_unread();
    if (!in_.available().empty()) throw located(Error(ErrorCode::corrupt, "the block ends before its frame does"));
    return frames_->take_unread();
  }

  void finish() {
    require_used_up(in_.available(), "finish");
    if (frames_) with_frame_errors([this] { frames_->finish(); });
    if (!task_) return;
    if (std::optional<Error> error = trailer_.server_error(true)) throw error->within({.block = block_number_});
    if (failure_) throw Error(*failure_);
    throw located(Error(ErrorCode::truncated, "the data ends in the middle of the block"));
  }

  std::span<char> room() const { return frames_ ? std::span<char>() : in_.room(); }
  std::span<char> wide_room() const { return frames_ ? std::span<char>() : in_.wide_room(); }
  std::uint64_t offset() const { return in_.offset(); }
  std::span<const ColumnExtent> extents() const { return blocks_.extents(); }
  FinalError& final_error() { return final_error_; }

 private:
  void add_plain(std::string_view bytes, Owner owner) {
    if (start_.size() < native::telling_bytes) start_ += bytes.substr(0, native::telling_bytes - start_.size());
    if (task_) trailer_.add(bytes);
    in_.feed(bytes, std::move(owner));
  }

  bool next_frame() {
    if (!frames_) return false;
    in_.release_chunk();
    std::optional<Frame> frame;
    with_frame_errors([&] { frame = frames_->next(); });
    if (!frame) return false;
    frame_starts_.push_back({in_.offset(), frame->offset});
    add_plain(frame->data, frames_->owner());
    return true;
  }

  template <typename Call>
  void with_frame_errors(Call call) {
    try {
      call();
    } catch (const Error& error) {
      Error placed = error.within({.block = block_number_ + (task_ ? 0 : 1), .column = blocks_.column()});
      const bool never_a_frame =
          error.offset() == 0 && error.code() != ErrorCode::truncated && !peek_frame_header(first_frame_);
      throw never_a_frame ? placed.with({"if it has no frames", "compressed", "false"}) : placed;
    }
  }

  /// Uses the available bytes up to the end of a block. A failure goes to `failure_`.
  std::optional<Block> advance() {
    const Budget::Scope scope(budget_);
    if (task_) {
      in_.resume();
    } else {
      start_block();
    }
    if (!task_->done()) return std::nullopt;
    try {
      Block block = task_->result();
      task_.reset();
      return block;
    } catch (const Error& error) {
      failure_ = located(error);
      return std::nullopt;
    }
  }

  void start_block() {
    ++block_number_;
    budget_.reset();
    if (!frame_starts_.empty()) frame_starts_.erase(frame_starts_.begin(), frame_starts_.end() - 1);
    trailer_.start_block(in_.available());
    task_.emplace(blocks_.read(in_));
  }

  Error located(const Error& error) const {
    if (error.code() == ErrorCode::invalid_argument) return error;  // A column that was asked for is not there.
    Location where{.block = block_number_, .column = blocks_.column(), .offset = error.offset().value_or(in_.offset())};
    for (const FrameStart& frame : frame_starts_) {
      if (frame.plain <= where.offset) where.frame_offset = frame.wire;
    }
    const bool first = block_number_ == 1 && !options_.buffers_schema;
    Error placed = rewrapped(error, error.code(), error.reason(), std::move(where));
    if (!first) return placed;
    Error explained = native::with_likely_cause(placed, start_, options_);
    if (!explained.advice().empty() || !blocks_.assumed_version()) return explained;
    return explained.with({"if ClickHouse wrote it before 24.8", "server_version"});
  }

  struct FrameStart {
    std::uint64_t plain;
    std::uint64_t wire;
  };

  DecodeOptions options_;
  Budget budget_;
  std::optional<FrameReader> frames_;
  Input in_;
  native::BlockReader blocks_;
  std::optional<Task<Block>> task_;  // Set while a block is under way.

  // For errors.
  std::uint64_t block_number_ = 0;
  std::vector<FrameStart> frame_starts_;  // Of the current block.
  std::string start_;
  std::string first_frame_;  // Its checksum and header.
  native::TrailerWatch trailer_;
  std::optional<Error> failure_;
  FinalError final_error_;
};

Decoder::Decoder(DecodeOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}
Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

void Decoder::feed(std::string_view bytes) { feed(bytes, nullptr); }

void Decoder::feed(std::string_view bytes, Owner owner) {
  impl_->final_error().guard([&] { impl_->feed(bytes, std::move(owner)); });
}

std::optional<Block> Decoder::next() {
  return impl_->final_error().guard([&] { return impl_->next(); });
}

std::string_view Decoder::take_unread() {
  return impl_->final_error().guard([&] { return impl_->take_unread(); });
}

void Decoder::finish() {
  impl_->final_error().guard([&] { impl_->finish(); });
}

std::span<char> Decoder::room() const { return impl_->room(); }
std::span<char> Decoder::wide_room() const { return impl_->wide_room(); }
std::uint64_t Decoder::offset() const { return impl_->offset(); }
std::span<const ColumnExtent> Decoder::extents() const { return impl_->extents(); }

}  // namespace colwire
