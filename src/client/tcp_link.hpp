#pragma once

#include <optional>

#include "base/slabs.hpp"
#include "client/dial.hpp"
#include "client/outbox.hpp"
#include "protocol/tcp/conversation.hpp"

namespace colwire::client {

/// Carries the bytes of a conversation over a socket. A deadline here is for silence: it restarts when bytes move.
class TcpLink {
 public:
  TcpLink(net::Socket socket, const tcp::Login& login, tcp::Conversation::Options options);

  tcp::Conversation& talk() { return talk_; }
  const tcp::Conversation& talk() const { return talk_; }

  /// Whether the socket has taken all that was said.
  bool has_sent_all() const { return outbox_.empty(); }

  /// The next packet, if it has arrived. The end of the stream is an error.
  std::optional<tcp::ServerPacket> try_receive(Watch& watch);

  /// The next packet. Meanwhile it sends.
  Task<tcp::ServerPacket> receive(Deadline deadline, Watch& watch);

  /// Sends until all has gone, or a packet comes. Left unread, packets would fill the buffers and stop both sides.
  Task<std::optional<tcp::ServerPacket>> send(Deadline deadline, Watch& watch);

 private:
  std::optional<tcp::ServerPacket> next_packet(Watch& watch);
  Watch::Waiting wait(Deadline& deadline, Watch& watch);

  net::Socket socket_;
  Outbox outbox_;
  tcp::Conversation talk_;
  Slabs slabs_;
  bool has_moved_ = false;   // Since the last wait.
  bool is_drained_ = false;  // By the last read, so that another is hardly worth its call before a wait.
};

/// Whether an HTTP server listens at `destination`, found by asking it. For a server that stays silent after Hello:
/// an HTTP port does, since it waits for a whole line.
Task<bool> speaks_http(const Destination& destination, Watch& watch);

}  // namespace colwire::client
