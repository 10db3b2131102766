#include "compress/codecs/codecs.hpp"
#include "compress/codecs/values.hpp"

// The methods in the order they were applied, then the last one's output. Each output is a frame without a checksum.

namespace colwire::codecs {

std::string_view decode_multiple(Cursor& body, Buffer& out, const DecodeLayer& decode_layer) {
  std::string_view methods = body.bytes(body.fixed<std::uint8_t>());
  if (methods.empty()) fail(ErrorCode::corrupt, "expected at least one codec, found none");

  std::string_view bytes = take_rest(body);
  for (; !methods.empty(); methods.remove_suffix(1)) {
    Cursor layer(bytes);
    const FrameHeader header = FrameHeader::read(layer.bytes(frame_header_bytes).data());
    if (const auto listed = load<Method>(&methods.back()); header.method != listed) {
      fail(ErrorCode::corrupt, "expected a layer with the method byte {:#04x}, found {:#04x}",
           static_cast<unsigned>(listed), static_cast<unsigned>(header.method));
    }
    if (header.stored_bytes != bytes.size()) {
      fail(ErrorCode::corrupt, "expected a layer of {} bytes, found one of {}", bytes.size(), header.stored_bytes);
    }
    Buffer decoded;
    bytes = decode_layer(header, layer.rest(), decoded);
    if (!decoded.empty()) out = std::move(decoded);
  }
  return bytes;
}

}  // namespace colwire::codecs
