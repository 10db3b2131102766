#include "framing/names.hpp"

#include <algorithm>
#include <string>

#include "base/ascii.hpp"
#include "base/fail.hpp"

namespace colwire {
namespace {

struct Spelling {
  Framing framing;
  std::string_view name;
  std::string_view content_type;
};

/// In the order of `Framing`.
constexpr std::array<Spelling, 4> spellings{{
    {Framing::none, "None", ""},
    {Framing::event_stream, "EventStream", "text/event-stream; charset=UTF-8; payload=base64"},
    {Framing::json_each_packet_base64, "JSONEachPacketBase64", "application/x-ndjson; charset=UTF-8; payload=base64"},
    {Framing::json_each_packet_string, "JSONEachPacketString", "application/x-ndjson; payload=string"},
}};

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

// Proxies respell the header. Case, blanks and quotes mean nothing in the parts that we read.
std::string normalize(std::string_view header) {
  std::string plain = lower_case(header) + ';';
  std::erase_if(plain, [](char c) { return c == ' ' || c == '\t' || c == '"'; });
  return plain;
}

}  // namespace

Framing parse_framing(std::string_view name) {
  for (const Spelling& spelling : spellings) {
    if (equal_ignoring_case(name, spelling.name)) return spelling.framing;
  }
  fail(ErrorCode::invalid_argument,
       "expected the framing None, EventStream, JSONEachPacketBase64 or JSONEachPacketString, found {}", excerpt(name));
}

std::string_view to_string(Framing framing) { return spellings.at(static_cast<std::size_t>(framing)).name; }

std::string_view content_type(Framing framing) { return spellings.at(static_cast<std::size_t>(framing)).content_type; }

std::string framing::payload_parameter(std::string_view content_type_header) {
  constexpr std::string_view key = ";payload=";
  const std::string plain = normalize(content_type_header);
  const std::size_t at = plain.find(key);
  if (at == std::string::npos) return {};
  const std::size_t start = at + key.size();
  return plain.substr(start, plain.find(';', start) - start);
}

Framing framing_of_content_type(std::string_view header) {
  const std::string plain = normalize(header);
  if (plain.starts_with("text/event-stream;")) return Framing::event_stream;
  if (!plain.starts_with("application/x-ndjson;")) return Framing::none;
  const std::string payload = framing::payload_parameter(header);
  if (payload == "base64") return Framing::json_each_packet_base64;
  return payload == "string" ? Framing::json_each_packet_string : Framing::none;  // JSONEachRow has this type too.
}

}  // namespace colwire
