#include <utility>

#include "client/http_blocks.hpp"

namespace colwire::client {
namespace {

// How a result's blocks start at any revision but 0. At 0 this would be a column named "\xff\xff" with no type.
constexpr std::string_view block_info("\x01\x00\x02\xff\xff\xff\xff\x00", 8);
constexpr std::size_t bucket_offset = 3;

bool starts_with_block_info(std::string_view bytes) {
  // Two-level aggregation can put any bucket in the place of -1. At 0 that would be a name that ends in NUL bytes.
  return bytes.size() >= block_info.size() && bytes.starts_with(block_info.substr(0, bucket_offset)) &&
         (bytes.starts_with(block_info) || bytes.substr(bucket_offset + 1, 4) == std::string_view("\0\0\0\0", 4));
}

class NativeBlocks final : public HttpBlocks {
 public:
  explicit NativeBlocks(DecodeOptions options) : options_(std::move(options)) {}

  void feed(std::string_view bytes) override {
    has_ended_ = bytes.empty();
    if (decoder_) return decoder_->feed(bytes);
    first_bytes_ += bytes;
    if (first_bytes_.size() < block_info.size() && !has_ended_) return;
    options_.revision = starts_with_block_info(first_bytes_) ? http_revision : 0;
    decoder_.emplace(options_).feed(first_bytes_);
  }

  std::optional<Block> next() override {
    std::optional<Block> block = decoder_ ? decoder_->next() : std::nullopt;
    if (!block && has_ended_) decoder_->finish();
    return block;
  }

 private:
  DecodeOptions options_;
  std::string first_bytes_;
  std::optional<Decoder> decoder_;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<HttpBlocks> native_blocks(DecodeOptions options) {
  return std::make_unique<NativeBlocks>(std::move(options));
}

}  // namespace colwire::client
