// `open` and `create`: the Native codec between a source or sink and a `Reader` or `Writer`.

#include <colwire/io.hpp>

#include "io/native_source.hpp"

namespace colwire {
namespace {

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

Reader open(const std::filesystem::path& path, DecodeOptions options) {
  return open(file_source(path), std::move(options));
}

Reader open(std::unique_ptr<Source> source, DecodeOptions options) {
  return Reader(native_source(std::move(source), std::move(options)));
}

Writer create(const std::filesystem::path& path, const Schema& schema, EncodeOptions options) {
  std::unique_ptr<Sink> sink = file_sink(path, options.threads);
  return create(std::move(sink), schema, std::move(options));
}

Writer create(std::unique_ptr<Sink> sink, const Schema& schema, EncodeOptions options) {
  return {schema, std::make_unique<NativeSink>(std::move(sink), schema, std::move(options))};
}

}  // namespace colwire
