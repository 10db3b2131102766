#include "compress/decompressor.hpp"

#include <utility>

#include "base/fail.hpp"
#include "compress/codecs/values.hpp"

namespace colwire {
namespace {

/// One Multiple with all the codecs that it can list. Counting over the whole frame bounds both the depth and the work
/// of one Multiple inside another.
constexpr unsigned most_layers = 256;

}  // namespace

Slabs::Room room_for(const FrameHeader& header, Slabs& slabs) {
  const bool is_usual = header.method == Method::lz4 || header.method == Method::zstd;
  if (!is_usual || header.plain_bytes > full_frame_bytes) return {};
  Slabs::Room room = slabs.room(header.plain_bytes);
  slabs.commit(header.plain_bytes);
  if (header.plain_bytes < full_frame_bytes) slabs.end_block();
  return room;
}

OpenedFrame Decompressor::open(const FrameHeader& header, std::string_view frame, Slabs::Room room) {
  if (!starts_with_intact_frame(frame)) {
    fail(ErrorCode::corrupt, "the checksum of this {} frame of {} bytes is wrong: the data is damaged",
         method_name(header.method), frame.size());
  }
  layers_ = 0;
  last_blamed_.reset();
  plain_.clear();
  room_ = room.bytes.data();
  return {decode_layer(header, frame.substr(frame_prefix_bytes), plain_), std::move(room.owner)};
}

std::string_view Decompressor::decode_layer(const FrameHeader& header, std::string_view bytes, Buffer& out) {
  header.check(max_frame_bytes_);
  if (++layers_ > most_layers) fail(ErrorCode::corrupt, "expected at most {} layers of codecs", most_layers);
  try {
    Cursor body(bytes);
    const std::string_view plain = run_codec(header.method, body, header.plain_bytes, out);
    if (plain.size() != header.plain_bytes) {
      fail(ErrorCode::corrupt, "expected {} decompressed bytes, found {}", header.plain_bytes, plain.size());
    }
    if (!body.at_end()) fail(ErrorCode::corrupt, "expected the end, found {} more bytes", body.rest().size());
    return plain;
  } catch (const Error& error) {
    // The frame is all here, so a body that ends early is wrong, and not cut short.
    const ErrorCode code = error.code() == ErrorCode::truncated ? ErrorCode::corrupt : error.code();
    const bool is_named = std::exchange(last_blamed_, header.method) == header.method;  // A Multiple in a Multiple.
    const std::string prefix = is_named ? "" : fmt::format("{} frame: ", method_name(header.method));
    throw rewrapped(error, code, prefix + error.reason());
  }
}

std::string_view Decompressor::run_codec(Method method, Cursor& body, std::size_t size, Buffer& out) {
  switch (method) {
    case Method::none:
    case Method::quantized: return codecs::take_rest(body);  // Its quantized copy is in a stream of its own.
    case Method::multiple:
      return codecs::decode_multiple(body, out, std::bind_front(&Decompressor::decode_layer, this));
    case Method::lz4: return codecs::decode_lz4(body, size, out, room_);
    case Method::zstd: return zstd_.decode(body, size, out, room_);
  }
  column_decoder(method)(body, size, out);
  return out.view();
}

}  // namespace colwire
