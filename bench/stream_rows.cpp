// What a stream of `logs` may come in: compression frames, small chunks and Base64.

#include <colwire/framing.hpp>

#include <openssl/evp.h>

#include "bare.hpp"
#include "checksum.hpp"
#include "dataset.hpp"
#include "row.hpp"
#include "simd/base64.hpp"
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
  return measure({data.bytes.size(),
                  {timing("colwire", [&] { feed(data, 1460); })},
                  {timing("whole blocks", [&] { feed(data, data.bytes.size()); })},
                  Kernels::both});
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
  return measure({data.bytes.size(), {timing("colwire", unframe)}, {timing("plain decode", plain)}, Kernels::both});
}

// Base64 goes piece by piece into one reused MiB, as memcpy does.
constexpr std::size_t text_piece = std::size_t{1} << 20;
constexpr std::size_t binary_piece = text_piece / 4 * 3;

using Base64Step = void (*)(std::string_view input, Buffer& output);

template <int (*convert)(unsigned char*, const unsigned char*, int)>
void with_openssl(std::string_view input, Buffer& output) {
  char* const start = output.room(text_piece + 1);
  const int size = convert(reinterpret_cast<unsigned char*>(start),
                           reinterpret_cast<const unsigned char*>(input.data()), input.size());
  if (size < 0) throw std::runtime_error("OpenSSL refuses its own Base64");
  output.commit(start + size);
}

void decode_base64_or_throw(std::string_view text, Buffer& bytes) {
  if (simd::decode_base64(text, bytes)) throw std::runtime_error("colwire refuses OpenSSL's Base64");
}

/// Gives the output to `kept`, if there is one.
void convert_pieces(Base64Step step, std::string_view input, std::size_t piece, std::string* kept = nullptr) {
  Buffer output;
  for (std::size_t at = 0; at < input.size(); at += piece) {
    output.commit(output.data());
    step(input.substr(at, piece), output);
    if (kept != nullptr) *kept += output.view();
  }
}

enum class Direction { encode, decode };

Result base64_against_openssl(Direction direction) {
  const std::string_view all = load("logs").bytes;
  const std::string_view bytes = all.substr(0, all.size() / 3 * 3);  // OpenSSL decodes `=` as zeros.
  std::string text;
  convert_pieces(with_openssl<EVP_EncodeBlock>, bytes, binary_piece, &text);

  const bool encodes = direction == Direction::encode;
  const auto side = [&](const std::string& name, Base64Step step) {
    const std::string_view input = encodes ? bytes : std::string_view(text);
    const std::size_t piece = encodes ? binary_piece : text_piece;
    std::string output;
    convert_pieces(step, input, piece, &output);
    if (output != (encodes ? std::string_view(text) : bytes))
      throw std::runtime_error(name + " converts Base64 wrongly");
    return timing(name, [=] { convert_pieces(step, input, piece); });
  };
  return measure({bytes.size(),
                  {side("colwire", encodes ? simd::encode_base64 : decode_base64_or_throw)},
                  {side("OpenSSL", encodes ? with_openssl<EVP_EncodeBlock> : with_openssl<EVP_DecodeBlock>)}});
}

}  // namespace

void add_stream_rows(Rows& rows) {
  rows.push_back(
      {"decompress/lz4", "LZ4 decode, `logs`", 0.7, [] { return decompress_against(Compression::lz4, "liblz4"); }});
  rows.push_back(
      {"decompress/zstd", "ZSTD decode, `logs`", 0.8, [] { return decompress_against(Compression::zstd, "libzstd"); }});
  rows.push_back({"chunks/1460", "1460-byte chunks, `logs`", 0.7, feed_small_chunks});
  rows.push_back({"base64/encode", "Base64 encode", 6, [] { return base64_against_openssl(Direction::encode); }});
  rows.push_back({"base64/decode", "Base64 decode", 6, [] { return base64_against_openssl(Direction::decode); }});
  for (const Framing framing : {Framing::event_stream, Framing::json_each_packet_base64}) {
    const std::string name(to_string(framing));
    rows.push_back({"unframe/" + name, "unframe " + name + " and decode, `logs`", 0.4,
                    [=] { return unframe_and_decode(framing); }});
  }
}

}  // namespace colwire::bench
