// HTTP response bodies: the framing formats, and the exception trailer of a body without one.

#include <colwire/framing.hpp>

#include <vector>

#include "protocol/trailer.hpp"
#include "targets.hpp"

namespace colwire::fuzz {
namespace {

constexpr std::array<std::string_view, 5> content_types{
    "text/event-stream; charset=UTF-8; payload=base64", "application/x-ndjson; charset=UTF-8; payload=base64",
    "application/x-ndjson; payload=string", "text/event-stream", "text/plain"};

/// What a stream said. The pieces of a payload are joined, since they may end anywhere.
struct Contents {
  std::array<std::string, 3> payloads;  // By kind.
  std::vector<Packet> events;
  std::optional<Ending> ending;

  friend bool operator==(const Contents&, const Contents&) = default;
};

Contents unframed(std::string_view bytes, PacketDecoder decoder, std::size_t chunk_size) {
  Contents contents;
  const std::unique_ptr<Source> source = in_chunks(bytes, chunk_size);
  refusal_of([&] {
    for (std::string_view chunk; !(chunk = source->read()).empty();) {
      decoder.feed(chunk);
      while (std::optional<Packet> packet = decoder.next()) {
        if (const auto* payload = std::get_if<Payload>(&*packet)) {
          contents.payloads.at(static_cast<std::size_t>(payload->kind)) += payload->bytes;
        } else {
          contents.events.push_back(*std::move(packet));
        }
      }
    }
    contents.ending = decoder.finish();
  });
  return contents;
}

void check_framing_again(const Contents& contents, Framing framing) {
  std::string bytes;
  StringSink sink(bytes);
  PacketEncoder encoder(sink, framing);
  for (std::size_t kind = 0; kind < contents.payloads.size(); ++kind) {
    encoder.write(Payload{static_cast<Payload::Kind>(kind), contents.payloads.at(kind)});
  }
  for (const Packet& event : contents.events) {
    if (const auto* progress = std::get_if<Progress>(&event)) encoder.write(*progress);
    if (const auto* entry = std::get_if<LogEntry>(&event)) encoder.write(*entry);
    if (const auto* events = std::get_if<ProfileEvents>(&event)) encoder.write(*events);
  }
  encoder.finish({.result_rows = 1, .result_bytes = 1, .memory_usage = 1});

  const Contents again = unframed(bytes, PacketDecoder(framing), 0);
  require(again.ending == Ending::confirmed, "a stream of our own is not read to its end");
  require(again.payloads == contents.payloads, "payloads do not come back from our own framing");
}

struct Filtered {
  std::string data;
  std::optional<ServerException> exception;
};

Filtered filtered(std::string_view body, std::string_view tag, std::size_t chunk_size) {
  Filtered result;
  TrailerFilter filter(tag);
  const std::unique_ptr<Source> source = in_chunks(body, chunk_size);
  for (std::string_view chunk; !(chunk = source->read()).empty();) result.data += filter.pass(chunk);
  result.exception = filter.exception();
  if (!result.exception) result.data += filter.held();
  return result;
}

bool read_trailer(Case& input) {
  const std::string_view tag = input.line();
  const std::string_view body = input.bytes();
  const Filtered whole = filtered(body, tag, 0);
  const Filtered cut = filtered(body, tag, input.one_of(chunk_sizes));
  require(whole.data == cut.data && whole.exception == cut.exception, "chunks changed what a trailer says");
  require(whole.exception ? body.starts_with(whole.data) : whole.data == body, "the trailer's filter changed data");

  const std::optional<Trailer> trailer = find_trailer(body);
  const std::optional<Trailer> bare = find_bare_exception(body);
  for (const std::optional<Trailer>& found : {trailer, bare}) {
    require(!found || found->offset < body.size(), "a trailer starts past the end");
  }
  return trailer || bare;
}

}  // namespace

bool framings(Case input) {
  const std::string_view content_type = input.one_of(content_types);
  if (framing_of_content_type(content_type) == Framing::none) return read_trailer(input);

  const auto read = [&](std::size_t chunk_size) {
    return unframed(input.bytes(), PacketDecoder::for_content_type(content_type, limits), chunk_size);
  };
  const Contents whole = read(0);
  if (const std::size_t chunk_size = input.one_of(chunk_sizes); chunk_size != 0) {
    require(read(chunk_size) == whole, "chunks changed what a framed stream says");
  }
  check_framing_again(whole, static_cast<Framing>(1 + input.pick(3)));
  return whole.ending || (!whole.events.empty() && std::holds_alternative<ServerException>(whole.events.back()));
}

}  // namespace colwire::fuzz
