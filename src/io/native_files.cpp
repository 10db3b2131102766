// `open` and `create`: the Native codec between a source or sink and a `Reader` or `Writer`.

#include <colwire/io.hpp>

#include "base/fail.hpp"
#include "io/frame_streams.hpp"
#include "io/pull_block.hpp"

namespace colwire {
namespace {

class NativeSource final : public BlockSource {
 public:
  NativeSource(std::unique_ptr<Source> source, DecodeOptions options)
      : source_(std::move(source)), decoder_(std::move(options)) {}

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
    return block;
  }

  std::string name() const override { return source_->name(); }

 private:
  std::unique_ptr<Source> source_;
  Decoder decoder_;
  std::uint64_t blocks_ = 0;
  std::uint64_t offset_ = 0;
  bool after_zeros_ = false;
};

class NativeSink final : public BlockSink {
 public:
  NativeSink(std::unique_ptr<Sink> sink, Schema schema, EncodeOptions options)
      : sink_(std::move(sink)),
        schema_(std::move(schema)),
        keeps_end_markers_(options.revision != 0 && !options.buffers),
        needs_header_(!options.buffers && !schema_.empty()),
        encoder_(std::move(options)) {}

  void write(const Block& block) override {
    // In a file, ClickHouse stops at a block with no columns and silently loses the rest.
    if (block.schema().empty() && !keeps_end_markers_) return;
    encoder_.encode(block, *sink_);
    needs_header_ = needs_header_ && block.schema().empty();
  }

  void finish() override {
    if (needs_header_) write(Block::empty(schema_));
    sink_->finish();
  }

 private:
  std::unique_ptr<Sink> sink_;
  Schema schema_;
  bool keeps_end_markers_;
  bool needs_header_;
  Encoder encoder_;
};

}  // namespace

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

Reader open(const std::filesystem::path& path, DecodeOptions options) {
  return open(file_source(path), std::move(options));
}

Reader open(std::unique_ptr<Source> source, DecodeOptions options) {
  if (options.compressed) source = in_chunks_for(options.threads, std::move(source));
  return Reader(std::make_unique<NativeSource>(std::move(source), std::move(options)));
}

Writer create(const std::filesystem::path& path, const Schema& schema, EncodeOptions options) {
  std::unique_ptr<Sink> sink = file_sink(path, options.threads);
  return create(std::move(sink), schema, std::move(options));
}

Writer create(std::unique_ptr<Sink> sink, const Schema& schema, EncodeOptions options) {
  return {schema, std::make_unique<NativeSink>(std::move(sink), schema, std::move(options))};
}

}  // namespace colwire
