// What a stream of `logs` may come in: compression frames, small chunks and a framing.

#include <colwire/framing.hpp>

#include "bare.hpp"
#include "checksum.hpp"
#include "dataset.hpp"
#include "row.hpp"
#include "streams.hpp"

namespace colwire::bench {
namespace {

Result decompress_against(Compression method, const std::string& library) {
  const Dataset& data = load("logs");
  const std::string frames = encoded(data.blocks, {.compression = method});
  const std::vector<FrameBody> bodies = frame_bodies(frames);
  const auto decode = [&] { data.require_checksum(consume(open(memory_source(frames), {.compressed = true}))); };
  return measure(
      {data.bytes.size(), {timing("colwire", decode)}, {timing(library, [&] { decompress_bare(method, bodies); })}});
}

void feed(const Dataset& data, std::size_t chunk_bytes) {
  Decoder decoder;
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < data.bytes.size(); at += chunk_bytes) {
    decoder.feed(std::string_view(data.bytes).substr(at, chunk_bytes));
    while (const std::optional<Block> block = decoder.next()) sum += checksum(*block);
  }
  decoder.finish();
  data.require_checksum(sum);
}

Result feed_small_chunks() {
  const Dataset& data = load("logs");
  return measure({data.bytes.size(), {timing("colwire", [&] { feed(data, 1460); })}, {timing("whole blocks", [&] {
                    feed(data, data.bytes.size());
                  })}});
}

/// One packet for each block.
std::string framed(const Dataset& data, Framing framing) {
  std::string packets;
  StringSink sink(packets);
  PacketEncoder encoder(sink, framing);
  for (const Block& block : data.blocks) encoder.write(Payload{.bytes = Encoder().encode(block)});
  encoder.finish({});
  return packets;
}

Result unframe_and_decode(Framing framing) {
  const Dataset& data = load("logs");
  const std::string packets = framed(data, framing);
  const auto unframe = [&] {
    const auto source = memory_source(packets);
    data.require_checksum(consume(open(std::make_unique<UnframedSource>(*source, framing, UnframedSource::Options{}))));
  };
  const auto plain = [&] { data.require_checksum(consume(open(memory_source(data.bytes)))); };
  return measure({data.bytes.size(), {timing("colwire", unframe)}, {timing("plain decode", plain)}});
}

}  // namespace

void add_stream_rows(Rows& rows) {
  rows.push_back(
      {"decompress/lz4", "LZ4 decode, `logs`", 0.7, [] { return decompress_against(Compression::lz4, "liblz4"); }});
  rows.push_back(
      {"decompress/zstd", "ZSTD decode, `logs`", 0.8, [] { return decompress_against(Compression::zstd, "libzstd"); }});
  rows.push_back({"chunks/1460", "1460-byte chunks, `logs`", 0.7, feed_small_chunks});
  rows.push_back({"unframe/EventStream", "unframe EventStream and decode, `logs`", 0.4,
                  [] { return unframe_and_decode(Framing::event_stream); }});
}

}  // namespace colwire::bench
