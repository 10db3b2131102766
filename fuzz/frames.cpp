// Compression frames with each codec, and the gzip, zstd and LZ4 streams of files and HTTP bodies.

#include <colwire/compression.hpp>

#include "base/bytes.hpp"
#include "compress/frame_header.hpp"
#include "io/stream_codec.hpp"
#include "targets.hpp"

namespace colwire::fuzz {
namespace {

struct Plain {
  std::string bytes;
  bool whole = false;

  friend bool operator==(const Plain&, const Plain&) = default;
};

Plain decompressed(std::string_view frames, std::size_t chunk_size, unsigned threads = 1) {
  Plain plain;
  plain.whole = !refusal_of([&] {
    const std::unique_ptr<Source> source = in_chunks(frames, chunk_size);
    FrameDecoder decoder(limits, 0, threads);
    for (std::string_view chunk; !(chunk = source->read()).empty();) {
      decoder.feed(chunk);
      while (const std::optional<Frame> frame = decoder.next()) {
        plain.bytes += frame->data;
        if (plain.bytes.size() > limits.max_frame_bytes) throw Error(ErrorCode::limit_exceeded, "enough bytes");
      }
    }
    decoder.finish();
  });
  return plain;
}

/// Makes one frame of a header and all that follows it, so that a mutation may change the length of the body.
std::string as_one_frame(std::string_view bytes) {
  std::string frame(bytes);
  if (frame.size() < frame_prefix_bytes) return frame;
  store(&frame[frame_checksum_bytes + 1], static_cast<std::uint32_t>(frame.size() - frame_checksum_bytes));
  return frame;
}

void check_compression(const Plain& plain, Compression method) {
  std::string frames;
  StringSink sink(frames);
  FrameEncoder encoder(sink, method);
  encoder.write(plain.bytes);
  encoder.finish();
  const bool fits = frames.size() <= limits.max_frame_bytes;
  require(!fits || decompressed(frames, 0) == plain, "bytes do not come back from our own frames");
}

/// The libraries decode these. Ours is the loop around them, from chunk to chunk and from member to member.
bool read_stream(Case& input, StreamCodec codec) {
  return !refusal_of([&] {
    const std::unique_ptr<Source> source = decompressing(in_chunks(input.bytes(), input.one_of(chunk_sizes)), codec);
    std::size_t total = 0;
    for (std::string_view bytes; total < limits.max_frame_bytes && !(bytes = source->read()).empty();) {
      total += bytes.size();
    }
  });
}

}  // namespace

bool frames(Case input) {
  if (const std::optional<StreamCodec> codec = stream_codec_at(input.bytes())) return read_stream(input, *codec);
  std::string bytes = input.flag() ? std::string(input.bytes()) : as_one_frame(input.bytes());
  if (!input.flag()) bytes = sealed(bytes);
  const Plain plain = decompressed(bytes, 0);

  const std::size_t chunk_size = input.one_of(chunk_sizes);
  const unsigned threads = input.pick(8) == 7 ? 2 : 1;
  require(decompressed(bytes, chunk_size, threads) == plain, "chunks or threads changed what frames hold");
  if (plain.whole && input.flag()) check_compression(plain, static_cast<Compression>(input.pick(3)));
  return plain.whole;
}

}  // namespace colwire::fuzz
