#include <colwire/framing.hpp>

#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "framing/bodies.hpp"
#include "framing/names.hpp"
#include "simd/base64.hpp"

namespace colwire {

class PacketEncoder::Impl {
 public:
  Impl(Sink& target, Framing framing) : target_(&target), framing_(framing) {}

  void write_payload(const Payload& payload) {
    if (payload.kind == Payload::Kind::totals && wrote_extremes_) {
      colwire::fail(ErrorCode::invalid_argument, "totals cannot follow extremes");
    }
    step([&] {
      if (payload.bytes.empty()) return;
      wrote_extremes_ |= payload.kind == Payload::Kind::extremes;
      if (framing_ == Framing::none) return target_->write(payload.bytes);
      send(framing::payload_names.at(static_cast<std::size_t>(payload.kind)), "data", [&] { append(payload.bytes); });
    });
  }

  template <typename Event>
  void write_event(std::string_view kind, const Event& event) {
    step([&] {
      send(kind, kind, [&] { framing::append_body(event, packet_); });
      target_->flush();
    });
  }

  void finish(const Progress& progress) {
    step([&] {
      ended_ = true;
      send("progress", "progress", [&] { framing::append_body(progress, packet_); });
      target_->finish();
    });
  }

  void fail(std::string_view message) {
    step([&] {
      ended_ = true;
      if (framing_ == Framing::none) return target_->flush();
      send("exception", "exception", [&] {
        if (framing_ == Framing::event_stream) packet_.append("{\"exception\":");
        framing::append_json_string(framing::to_valid_utf8(message), packet_);
        if (framing_ == Framing::event_stream) packet_.push('}');
      });
      target_->finish();
    });
  }

 private:
  // A write that threw may have delivered any part of its packet, so whatever came next would join that part.
  template <typename Step>
  void step(Step&& write) {
    error_.guard([&] {
      if (ended_) colwire::fail(ErrorCode::invalid_argument, "no packet can follow the one that ended the stream");
      write();
    });
  }

  // One packet is one write.
  template <typename Body>
  void send(std::string_view kind, std::string_view key, Body&& append_body) {
    if (framing_ == Framing::none) return;
    const bool event = framing_ == Framing::event_stream;
    packet_.clear();
    packet_.append(event ? fmt::format("event: {}\ndata: ", kind) : fmt::format(R"({{"packet":"{}","{}":)", kind, key));
    append_body();
    packet_.append(event ? "\n\n" : "}\n");
    target_->write(packet_.view());
  }

  void append(std::string_view payload) {
    if (framing_ == Framing::json_each_packet_string) return framing::append_json_string(payload, packet_);
    const std::string_view quote = framing_ == Framing::event_stream ? "" : "\"";
    packet_.append(quote);
    simd::encode_base64(payload, packet_);
    packet_.append(quote);
  }

  Sink* target_;
  Framing framing_;
  Buffer packet_;
  FinalError error_;
  bool wrote_extremes_ = false;
  bool ended_ = false;
};

PacketEncoder::PacketEncoder(Sink& target, Framing framing) : impl_(std::make_unique<Impl>(target, framing)) {}
PacketEncoder::PacketEncoder(PacketEncoder&&) noexcept = default;
PacketEncoder& PacketEncoder::operator=(PacketEncoder&&) noexcept = default;
PacketEncoder::~PacketEncoder() = default;

void PacketEncoder::write(const Payload& payload) { impl_->write_payload(payload); }

void PacketEncoder::write(const Progress& progress) {
  // With a final counter, a stream cut after this packet would pass for a whole one.
  Progress running = progress;
  for (const framing::Counter& counter : framing::counters) {
    if (counter.final) running.*counter.member = 0;
  }
  impl_->write_event("progress", running);
}

void PacketEncoder::write(const LogEntry& entry) { impl_->write_event("log", entry); }
void PacketEncoder::write(const ProfileEvents& events) { impl_->write_event("profile_events", events); }
void PacketEncoder::finish(const Progress& final_progress) { impl_->finish(final_progress); }
void PacketEncoder::fail(const ServerException& exception) { impl_->fail(exception.message); }

}  // namespace colwire
