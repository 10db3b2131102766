// `frame` and `unframe`: any bytes into and out of the packets of an HTTP framing format.

#include <fmt/core.h>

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

void show_log(const LogEntry& entry) {
  complain(fmt::format("{} <{}> {}: {}", entry.event_time, to_string(entry.priority), entry.source, entry.text));
}

ExitStatus frame(const FramingArguments& arguments) {
  FileProgress progress({&arguments.from, 1}, arguments.to);
  const std::unique_ptr<Source> source = open_bytes(arguments.from, progress);
  const std::unique_ptr<Sink> sink = file_sink(arguments.to);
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
  FileProgress progress({&arguments.from, 1}, arguments.to);
  const std::unique_ptr<Source> source = open_bytes(arguments.from, progress);
  const std::unique_ptr<Sink> sink = file_sink(arguments.to);
  bool has_payload = false;
  bool has_read_rows = false;
  const auto observe = [&](const Packet& packet) {
    has_payload |= std::holds_alternative<Payload>(packet);
    if (const auto* counters = std::get_if<Progress>(&packet)) has_read_rows |= counters->read_rows != 0;
    if (const auto* entry = std::get_if<LogEntry>(&packet)) {
      progress.wipe();
      show_log(*entry);
    }
  };
  UnframedSource payloads(*source, arguments.framing, {.on_packet = observe});
  for (std::string_view bytes; !(bytes = payloads.read()).empty();) sink->write(bytes);

  progress.wipe();
  if (payloads.ending() == Ending::unconfirmed && arguments.framing != Framing::none && !arguments.allow_unconfirmed) {
    const std::string doubt = "the stream has no final counters: either the result is empty or the stream was cut";
    if (has_payload && has_read_rows) {
      throw Error(ErrorCode::truncated, doubt + "; to accept it, pass --allow-unconfirmed", {.source = source->name()});
    }
    complain(doubt);
  }
  sink->finish();
  return success;
}

}  // namespace colwire::cli
