#pragma once

#include <colwire/compression.hpp>

#include <string>

#include "base/bytes.hpp"
#include "compress/city_hash.hpp"
#include "support/bytes.hpp"

namespace colwire::test {

inline std::string u32(std::size_t value) { return u64s({value}).substr(0, 4); }

/// A header and a body, as they stand inside a Multiple frame.
inline std::string layer(int method, std::size_t plain_bytes, const std::string& body) {
  return static_cast<char>(method) + u32(9 + body.size()) + u32(plain_bytes) + body;
}

/// Puts the right checksum before any header and body, so that they reach the codec.
inline std::string sealed(std::string_view layer) {
  const Hash128 checksum = city_hash128(layer.substr(0, 9), layer.substr(9));
  return u64s({checksum.low, checksum.high}).append(layer);
}

inline std::string frame(int method, std::size_t plain_bytes, const std::string& body) {
  return sealed(layer(method, plain_bytes, body));
}

inline std::string decompress(const Chunks& chunks, const Limits& limits = {}) {
  FrameDecoder decoder(limits);
  std::string plain;
  for (const std::string& chunk : chunks) {
    decoder.feed(chunk);
    while (const std::optional<Frame> next = decoder.next()) plain += next->data;
  }
  decoder.finish();
  return plain;
}

inline Error decompress_error(const std::string& bytes, const Limits& limits = {}) {
  return error_from([&] { decompress({bytes}, limits); });
}

/// A column file that ClickHouse wrote, and its plain content.
struct Capture {
  explicit Capture(const std::string& name)
      : frames(fixture("captured/codec_" + name + ".frames")), plain(fixture("captured/codec_" + name + ".bin")) {}

  std::string frames;
  std::string plain;
};

}  // namespace colwire::test
