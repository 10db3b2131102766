// All that a server sends over TCP, from its Hello on.

#include "promises.hpp"
#include "protocol/tcp/chunks.hpp"
#include "protocol/tcp/event_blocks.hpp"
#include "protocol/tcp/server_packets.hpp"
#include "targets.hpp"

namespace colwire::fuzz {
namespace {

/// Takes packets as the client does.
class Session {
 public:
  explicit Session(Case& input) : compressed_(input.flag()), chunked_(input.flag()), choices_(&input) {}

  bool compressed() const { return compressed_; }
  bool has_ended() const { return ended_; }

  void feed(std::string_view wire) {
    while (!wire.empty()) {
      // Until the Hello has ended, it is not known where the chunks begin.
      const std::size_t most = chunked_ ? 1 : wire.size();
      if (chunked_ && greeted_) {
        decoder_.feed(chunks_.next(wire));
      } else {
        decoder_.feed(wire.substr(0, most));
        wire.remove_prefix(most);
      }
      while (const std::optional<tcp::ServerPacket> packet = decoder_.next()) take(*packet);
    }
  }

 private:
  void take(const tcp::ServerPacket& packet) {
    ended_ = std::holds_alternative<tcp::EndOfStream>(packet) || std::holds_alternative<ServerException>(packet);
    if (const auto* hello = std::get_if<tcp::Hello>(&packet)) {
      greeted_ = true;
      timezone_ = hello->timezone;
      decoder_.start_query(compressed_);
    } else if (const auto* update = std::get_if<tcp::TimezoneUpdate>(&packet)) {
      timezone_ = update->timezone;
    } else if (const auto* exception = std::get_if<ServerException>(&packet)) {
      require(exception->to_error().code() == ErrorCode::server, "an exception is no server error");
    } else if (const auto* data = std::get_if<tcp::BlockPacket>(&packet)) {
      take(*data);
    }
  }

  void take(const tcp::BlockPacket& packet) {
    if (packet.kind == tcp::BlockPacket::Kind::log) {
      tcp::to_log_entries(packet.block, timezone_);
    } else if (packet.kind == tcp::BlockPacket::Kind::profile_events) {
      tcp::peak_memory(packet.block);
      tcp::to_profile_events(packet.block, timezone_);
    } else if (packet.block.rows() != 0 && !std::exchange(checked_rows_, true)) {
      check_promises(packet.block, *choices_);
    }
  }

  bool compressed_;
  bool chunked_;
  const Case* choices_;
  tcp::ServerPacketDecoder decoder_{limits};
  tcp::ChunkDecoder chunks_;
  std::string timezone_;
  bool greeted_ = false;
  bool checked_rows_ = false;
  bool ended_ = false;
};

}  // namespace

bool tcp_packets(Case input) {
  Session session(input);
  const std::string bytes = session.compressed() ? sealed(input.bytes()) : std::string(input.bytes());
  const std::unique_ptr<Source> source = in_chunks(bytes, input.one_of(chunk_sizes));
  const std::optional<Error> error = refusal_of([&] {
    for (std::string_view chunk; !(chunk = source->read()).empty();) session.feed(chunk);
  });
  return !error && session.has_ended();
}

}  // namespace colwire::fuzz
