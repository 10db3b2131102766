#include "client/tcp_link.hpp"

#include <array>
#include <utility>

namespace colwire::client {

TcpLink::TcpLink(net::Socket socket, const tcp::Login& login, tcp::Conversation::Options options)
    : socket_(std::move(socket)),
      outbox_([this](std::string_view bytes) { return socket_.write(bytes); }),
      talk_(login, std::move(options), outbox_) {}

std::optional<tcp::ServerPacket> TcpLink::try_receive(Watch& watch) {
  is_drained_ = false;
  return next_packet(watch);
}

std::optional<tcp::ServerPacket> TcpLink::next_packet(Watch& watch) {
  constexpr std::size_t read_bytes = std::size_t{256} << 10;
  while (true) {
    if (std::optional<tcp::ServerPacket> packet = talk_.next()) {
      slabs_.end_block();
      return packet;
    }
    if (std::exchange(is_drained_, false)) return std::nullopt;
    watch.check();
    Slabs::Room room = slabs_.room(read_bytes);
    const std::optional<std::size_t> count = socket_.read(room.bytes);
    if (!count) return std::nullopt;
    if (*count == 0) fail(ErrorCode::io, "the server closed the connection");
    has_moved_ = true;
    is_drained_ = *count < read_bytes && !socket_.has_tls();
    slabs_.commit(*count);
    talk_.feed({room.bytes.data(), *count}, std::move(room.owner));
  }
}

Watch::Waiting TcpLink::wait(Deadline& deadline, Watch& watch) {
  if (std::exchange(has_moved_, false)) deadline.restart();
  const auto events = static_cast<short>(socket_.events_to_read() | (has_sent_all() ? 0 : socket_.events_to_write()));
  return watch.wait(socket_.descriptor(), events, deadline);
}

Task<tcp::ServerPacket> TcpLink::receive(Deadline deadline, Watch& watch) {
  while (true) {
    if (std::optional<tcp::ServerPacket> packet = next_packet(watch)) co_return std::move(*packet);
    try {
      has_moved_ |= outbox_.send();
    } catch (const Error&) {
      // A server that hangs up may first have said why.
      if (std::optional<tcp::ServerPacket> packet = try_receive(watch)) co_return std::move(*packet);
      throw;
    }
    co_await wait(deadline, watch);
  }
}

Task<std::optional<tcp::ServerPacket>> TcpLink::send(Deadline deadline, Watch& watch) {
  while (true) {
    if (std::optional<tcp::ServerPacket> packet = try_receive(watch)) co_return std::move(packet);
    has_moved_ |= outbox_.send();
    if (has_sent_all()) co_return std::nullopt;
    co_await wait(deadline, watch);
  }
}

Task<bool> speaks_http(const Destination& destination, Watch& watch) {
  const Deadline deadline(std::chrono::seconds(1), "");
  std::array<char, 512> answer{};
  std::optional<std::size_t> size;
  try {
    net::Socket socket = co_await dial(destination, deadline, watch);
    socket.write("GET /ping HTTP/1.0\r\n\r\n");
    while (!(size = socket.read(answer))) co_await watch.wait(socket.descriptor(), socket.events_to_read(), deadline);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled || watch.has_ended()) throw;
  }
  // The TCP port answers in HTTP too, but with status 400.
  const std::string_view text(answer.data(), size.value_or(0));
  co_return text.starts_with("HTTP/") && text.find(" 200 ") == std::string_view("HTTP/1.1").size();
}

}  // namespace colwire::client
