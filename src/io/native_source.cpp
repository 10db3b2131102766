#include "io/native_source.hpp"

#include <utility>

#include "base/workers.hpp"
#include "io/frame_streams.hpp"

namespace colwire {
namespace {

class NativeSource final : public BlockSource {
 public:
  NativeSource(std::unique_ptr<Source> source, DecodeOptions options)
      : threads_(options.compressed ? 1 : thread_count(options.threads)),  // Frames are already opened ahead.
        source_(std::move(source)),
        on_block_(std::move(options.on_block)),
        decoder_(new Decoder(std::move(options))) {}

  std::optional<Block> next() override {
    std::optional<Block> block = pull();
    const std::uint64_t bytes = decoder_->offset() - offset_;
    const bool zeros = block && is_zeros(*block, bytes);
    ++blocks_;
    if (zeros && after_zeros_) {
      throw Error(ErrorCode::corrupt, "found zero bytes where a block should start",
                  {.source = name(), .block = blocks_ - 1, .offset = offset_ - bytes});
    }
    after_zeros_ = zeros;
    offset_ = decoder_->offset();
    if (block && on_block_) on_block_(*block, *decoder_);
    if (block && bytes >= least_bytes_for_a_job && is_owned_ && threads_ > 1) decode_ahead();
    return block;
  }

  std::string name() const override { return source_->name(); }

 private:
  static constexpr std::uint64_t least_bytes_for_a_job = std::uint64_t{1} << 20;

  /// Feeds the decoder until it has a block, or nothing at a clean end.
  std::optional<Block> pull() try {
    if (std::exchange(is_ahead_, false)) workers_->wait_for_oldest();
    if (ahead_) return std::exchange(ahead_, std::nullopt);
    while (true) {
      if (std::optional<Block> block = decoder_->next()) return block;
      const std::span<char> room = decoder_->wide_room();
      const std::string_view bytes = room.empty() ? source_->read() : source_->read_into(room);
      if (bytes.empty()) break;
      Owner owner = source_->owner();
      is_owned_ = owner != nullptr;
      decoder_->feed(bytes, std::move(owner));
    }
    decoder_->finish();
    return std::nullopt;
  } catch (const Error& error) {
    throw error.within({.source = name()});
  }

  /// It goes only as far as the bytes that were fed, so the source stays with the caller's thread.
  void decode_ahead() {
    if (!workers_) workers_ = std::make_unique<Workers>(threads_);
    workers_->submit([this] { ahead_ = decoder_->next(); });
    is_ahead_ = true;
  }

  unsigned threads_;
  std::unique_ptr<Source> source_;
  std::function<void(const Block&, const Decoder&)> on_block_;
  ProcessBound<Decoder> decoder_;  // A fork may come in the middle of its job.
  std::uint64_t blocks_ = 0;
  std::uint64_t offset_ = 0;
  bool after_zeros_ = false;
  bool is_owned_ = false;  // The chunk that was last fed.
  bool is_ahead_ = false;
  std::optional<Block> ahead_;
  std::unique_ptr<Workers> workers_;  // Last, so that its job ends before what that uses.
};

}  // namespace

std::unique_ptr<BlockSource> native_source(std::unique_ptr<Source> source, DecodeOptions options) {
  if (options.compressed) source = in_chunks_for(options.threads, std::move(source));
  return std::make_unique<NativeSource>(std::move(source), std::move(options));
}

}  // namespace colwire
