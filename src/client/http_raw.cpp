#include "client/http_blocks.hpp"
#include "columns/builder.hpp"
#include "types/make_type.hpp"

namespace colwire::client {
namespace {

class RawBlocks final : public HttpBlocks {
 public:
  void feed(std::string_view bytes) override { unread_ = bytes; }

  std::optional<Block> next() override {
    if (unread_.empty()) return std::nullopt;
    return raw_block(std::exchange(unread_, {}));
  }

 private:
  std::string_view unread_;
};

}  // namespace

Block raw_block(std::string_view bytes) {
  Builder text(types::plain(TypeKind::string));
  text.append_bytes(bytes);
  return {Schema({{"bytes", text.type()}}), {text.finish()}};
}

std::unique_ptr<HttpBlocks> raw_blocks() { return std::make_unique<RawBlocks>(); }

}  // namespace colwire::client
