#include "compress/decompressor.hpp"

#include "base/fail.hpp"

namespace colwire {

std::string_view Decompressor::decompress(const FrameHeader& header, std::string_view body) {
  try {
    plain_.clear();
    const std::string_view plain = run_codec(header, body, plain_);
    if (plain.size() != header.plain_bytes) {
      fail(ErrorCode::corrupt, "expected {} decompressed bytes, found {}", header.plain_bytes, plain.size());
    }
    return plain;
  } catch (const Error& error) {
    fail(error.code(), "{} frame: {}", method_name(header.method), error.reason());
  }
}

std::string_view Decompressor::run_codec(const FrameHeader& header, std::string_view body, Buffer& out) {
  switch (header.method) {
    case Method::none: return body;
    case Method::lz4: codecs::decode_lz4(body, header.plain_bytes, out); break;
    case Method::zstd: zstd_.decode(body, header.plain_bytes, out); break;
    default: fail(ErrorCode::unsupported, "this codec is not supported");
  }
  return out.view();
}

}  // namespace colwire
