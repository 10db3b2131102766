#include <colwire/framing.hpp>

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "framing/bodies.hpp"
#include "framing/names.hpp"
#include "simd/base64.hpp"

namespace colwire {

class PacketEncoder::Impl {
 public:
  Impl(Sink& target, Framing framing) : target_(&target), framing_(framing) {}

  void write_payload(const Payload& payload, bool ends_packet) {
    if (payload.kind == Payload::Kind::totals && wrote_extremes_) {
      colwire::fail(ErrorCode::invalid_argument, "totals cannot follow extremes");
    }
    step([&] {
      if (!payload.bytes.empty()) add_payload(payload, ends_packet ? payload.bytes.size() : piece_bytes);
      if (ends_packet) end_payload();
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
        if (is_event()) packet_.append("{\"exception\":");
        framing::append_json_string(framing::to_valid_utf8(message), packet_);
        if (is_event()) packet_.push('}');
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

  // One packet is one write, unless it comes in pieces.
  template <typename Body>
  void send(std::string_view kind, std::string_view key, Body&& append_body) {
    if (framing_ == Framing::none) return;
    end_payload();
    begin_packet(kind, key);
    append_body();
    end_packet();
  }

  void begin_packet(std::string_view kind, std::string_view key) {
    packet_.append(is_event() ? fmt::format("event: {}\ndata: ", kind)
                              : fmt::format(R"({{"packet":"{}","{}":)", kind, key));
  }

  void end_packet() {
    packet_.append(is_event() ? "\n\n" : "}\n");
    pass_on();
  }

  void pass_on() {
    target_->write(packet_.view());
    packet_.clear();
  }

  void add_payload(const Payload& payload, std::size_t most_held) {
    wrote_extremes_ |= payload.kind == Payload::Kind::extremes;
    if (framing_ == Framing::none) return target_->write(payload.bytes);
    if (open_payload_ != payload.kind) {
      end_payload();
      open_payload_ = payload.kind;
      begin_packet(framing::payload_names.at(static_cast<std::size_t>(payload.kind)), "data");
      if (!is_event()) packet_.push('"');
    }
    for (std::size_t at = 0; at < payload.bytes.size(); at += most_held) {
      if (packet_.size() >= std::max(most_held, piece_bytes)) pass_on();
      append(payload.bytes.substr(at, most_held));
    }
  }

  void end_payload() {
    if (!std::exchange(open_payload_, std::nullopt)) return;
    simd::encode_base64(std::exchange(unencoded_, {}), packet_);
    if (!is_event()) packet_.push('"');
    end_packet();
  }

  void append(std::string_view bytes) {
    if (framing_ == Framing::json_each_packet_string) return framing::append_json_escaped(bytes, packet_);
    const std::size_t filling = std::min(bytes.size(), (3 - unencoded_.size()) % 3);
    unencoded_ += bytes.substr(0, filling);
    bytes.remove_prefix(filling);
    if (unencoded_.size() == 3) simd::encode_base64(std::exchange(unencoded_, {}), packet_);
    const std::size_t whole = bytes.size() / 3 * 3;
    simd::encode_base64(bytes.substr(0, whole), packet_);
    unencoded_ += bytes.substr(whole);
  }

  bool is_event() const { return framing_ == Framing::event_stream; }

  static constexpr std::size_t piece_bytes = std::size_t{32} << 10;

  Sink* target_;
  Framing framing_;
  Buffer packet_;
  std::optional<Payload::Kind> open_payload_;
  std::string unencoded_;  // Base64 takes three bytes at a time.
  FinalError error_;
  bool wrote_extremes_ = false;
  bool ended_ = false;
};

PacketEncoder::PacketEncoder(Sink& target, Framing framing) : impl_(std::make_unique<Impl>(target, framing)) {}
PacketEncoder::PacketEncoder(PacketEncoder&&) noexcept = default;
PacketEncoder& PacketEncoder::operator=(PacketEncoder&&) noexcept = default;
PacketEncoder::~PacketEncoder() = default;

void PacketEncoder::write(const Payload& payload) { impl_->write_payload(payload, /*ends_packet=*/true); }
void PacketEncoder::write_piece(const Payload& piece) { impl_->write_payload(piece, /*ends_packet=*/false); }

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
