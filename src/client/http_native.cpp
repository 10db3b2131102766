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

class NativeBlocks final : public BlockSource {
 public:
  NativeBlocks(HttpResponse& response, const Limits& limits, std::string server_version)
      : response_(&response), limits_(limits), server_version_(std::move(server_version)) {}

  std::optional<Block> next() override {
    if (!decoder_) start();
    while (true) {
      if (std::optional<Block> block = decode([this] { return decoder_->next(); })) return block;
      const std::string_view bytes = response_->read();
      if (bytes.empty()) break;
      decoder_->feed(bytes);
    }
    decode([this] { decoder_->finish(); });
    return std::nullopt;
  }

 private:
  void start() {
    for (std::string_view bytes = "-"; !bytes.empty() && first_bytes_.size() < block_info.size();) {
      first_bytes_ += bytes = response_->read();
    }
    decoder_.emplace(DecodeOptions{.revision = starts_with_block_info(first_bytes_) ? http_revision : 0,
                                   .limits = limits_,
                                   .server_version = server_version_});
    decoder_->feed(first_bytes_);
  }

  template <typename Step>
  auto decode(Step step) -> decltype(step()) try {
    return step();
  } catch (const Error&) {
    response_->blame_server_if_it_failed();
    throw;
  }

  HttpResponse* response_;
  Limits limits_;
  std::string server_version_;
  std::string first_bytes_;
  std::optional<Decoder> decoder_;
};

}  // namespace

std::unique_ptr<BlockSource> native_blocks(HttpResponse& response, const Limits& limits, std::string server_version) {
  return std::make_unique<NativeBlocks>(response, limits, std::move(server_version));
}

}  // namespace colwire::client
