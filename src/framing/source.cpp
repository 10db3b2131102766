#include <colwire/framing.hpp>

#include <utility>

namespace colwire {

UnframedSource::UnframedSource(Source& framed, Framing framing, Options options)
    : framed_(&framed), options_(std::move(options)), decoder_(framing, options_.limits) {}

std::string_view UnframedSource::read() try {
  while (!ending_) {
    while (const std::optional<Packet> packet = decoder_.next()) {
      if (options_.on_packet) options_.on_packet(*packet);
      const auto* payload = std::get_if<Payload>(&*packet);
      const bool wanted = payload != nullptr && (payload->kind == Payload::Kind::data || !options_.data_only);
      if (wanted && !payload->bytes.empty()) return payload->bytes;
    }
    if (const std::string_view chunk = framed_->read(); !chunk.empty()) {
      decoder_.feed(chunk);
    } else {
      ending_ = decoder_.finish();
    }
  }
  return {};
} catch (const Error& error) {
  throw error.within({.source = name()});
}

}  // namespace colwire
