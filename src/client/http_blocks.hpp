#pragma once

#include <colwire/client.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace colwire::client {

/// Makes blocks of what an output format wrote, as it arrives.
class HttpBlocks {
 public:
  virtual ~HttpBlocks() = default;

  /// Lends `bytes` until `next` returns nothing. No bytes are the end.
  virtual void feed(std::string_view bytes) = 0;

  /// The next block, or nothing if it needs more bytes or has had all.
  virtual std::optional<Block> next() = 0;

  std::optional<Block> totals;
  std::optional<Block> extremes;
};

/// The `client_protocol_version` to ask for. It keeps DateTime's zone, LowCardinality and the versions of aggregate
/// states. Every server that knows the parameter has reached it, and the first bytes show whether it was honoured.
/// Of a later one they would not: a server lowers it to its own without saying so.
inline constexpr std::uint64_t http_revision = 54453;

/// From `FORMAT Native` at `http_revision` or at 0.
std::unique_ptr<HttpBlocks> native_blocks(DecodeOptions options);

/// From TSVWithNamesAndTypes with CRLF line ends, for totals and extremes, which no binary format carries.
std::unique_ptr<HttpBlocks> text_blocks(const QueryInfo& info, const Limits& limits);

/// A format that only the server knows passes in blocks of one String, each of which is the next of its bytes.
Block raw_block(std::string_view bytes);
std::unique_ptr<HttpBlocks> raw_blocks();

}  // namespace colwire::client
