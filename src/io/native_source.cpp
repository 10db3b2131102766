#include "io/native_source.hpp"

#include <utility>

#include "io/frame_streams.hpp"

namespace colwire {
namespace {

/// Feeds `decoder` from `source` until it has a block, or nothing at a clean end.
std::optional<Block> pull_block(Source& source, Decoder& decoder) {
  try {
    while (true) {
      if (std::optional<Block> block = decoder.next()) return block;
      const std::span<char> room = decoder.room();
      const std::string_view bytes = room.empty() ? source.read() : source.read_into(room);
      if (bytes.empty()) break;
      decoder.feed(bytes);
    }
    decoder.finish();
    return std::nullopt;
  } catch (const Error& error) {
    throw error.within({.source = source.name()});
  }
}

class NativeSource final : public BlockSource {
 public:
  NativeSource(std::unique_ptr<Source> source, DecodeOptions options, BlockObserver observe)
      : source_(std::move(source)), decoder_(std::move(options)), observe_(std::move(observe)) {}

  std::optional<Block> next() override {
    std::optional<Block> block = pull_block(*source_, decoder_);
    const std::uint64_t bytes = decoder_.offset() - offset_;
    const bool zeros = block && is_zeros(*block, bytes);
    ++blocks_;
    if (zeros && after_zeros_) {
      throw Error(ErrorCode::corrupt, "found zero bytes where a block should start",
                  {.source = name(), .block = blocks_ - 1, .offset = offset_ - bytes});
    }
    after_zeros_ = zeros;
    offset_ = decoder_.offset();
    if (block && observe_) observe_(*block, decoder_);
    return block;
  }

  std::string name() const override { return source_->name(); }

 private:
  std::unique_ptr<Source> source_;
  Decoder decoder_;
  BlockObserver observe_;
  std::uint64_t blocks_ = 0;
  std::uint64_t offset_ = 0;
  bool after_zeros_ = false;
};

}  // namespace

std::unique_ptr<BlockSource> native_source(std::unique_ptr<Source> source, DecodeOptions options,
                                           BlockObserver observe) {
  if (options.compressed) source = in_chunks_for(options.threads, std::move(source));
  return std::make_unique<NativeSource>(std::move(source), std::move(options), std::move(observe));
}

}  // namespace colwire
