// `frame` and `unframe`: any bytes into and out of the packets of an HTTP framing format.

#include <algorithm>

#include "server_commands.hpp"

namespace colwire::cli {
namespace {

// Up to a last character that may go on in the next bytes. Half of one would make a JSON packet invalid.
std::size_t whole_characters(std::string_view bytes) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(bytes.size(), 3); ++back) {
    if (static_cast<std::uint8_t>(bytes[bytes.size() - back]) >= 0xc0) return bytes.size() - back;
  }
  return bytes.size();
}

}  // namespace

ExitStatus frame(const FramingArguments& arguments) {
  FileProgress progress(arguments.to);
  const std::unique_ptr<Source> source = open_bytes(arguments.from, arguments.to, progress);
  const std::unique_ptr<Sink> sink = locations::sink_to(arguments.to);
  PacketEncoder encoder(*sink, arguments.framing);
  std::string pending;
  for (std::string_view bytes; !(bytes = source->read()).empty();) {
    pending += bytes;
    const std::size_t ready = pending.ends_with('\n') ? pending.size() : whole_characters(pending);
    encoder.write(Payload{.bytes = std::string_view(pending).substr(0, ready)});
    pending.erase(0, ready);
  }
  encoder.write(Payload{.bytes = pending});
  encoder.finish({.result_bytes = progress.bytes()});
  return success;
}

ExitStatus unframe(const FramingArguments& arguments) {
  FileProgress progress(arguments.to);
  const std::unique_ptr<Source> payloads = payloads_of(open_bytes(arguments.from, arguments.to, progress), arguments,
                                                       {.limits = arguments.limits}, progress);
  return pour(*payloads, *locations::sink_to(arguments.to));
}

}  // namespace colwire::cli
