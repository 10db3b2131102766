#pragma once

#include <poll.h>

#include <optional>
#include <span>
#include <string_view>

#include "base/descriptor.hpp"
#include "net/address.hpp"
#include "net/tls.hpp"

namespace colwire::net {

/// A TCP connection, with or without TLS, of the client or the gateway. No call waits: one that can do nothing yet says
/// so, and its caller polls the descriptor. A failure is an `ErrorCode::io`.
class Socket {
 public:
  /// Begins to connect.
  explicit Socket(const Address& peer);

  /// Of a connection that was accepted, and does not block.
  explicit Socket(Descriptor descriptor);

  Socket(Socket&&) noexcept = default;

  /// It ends the connection even if the child of a fork still has its descriptor.
  ~Socket();

  int descriptor() const { return descriptor_.get(); }

  /// Whether `poll` would return one of `events` at once.
  bool has(short events) const;

  /// Until it has, poll for POLLOUT.
  bool has_connected() const;

  /// From here on. The first read or write shakes hands, unless `shake_hands` has.
  void use_tls(TlsSession session) { tls_ = std::move(session); }
  bool has_tls() const { return tls_ != nullptr; }
  bool shake_hands();

  /// How many bytes came: 0 at the end of the stream, and nothing if none has arrived.
  std::optional<std::size_t> read(std::span<char> room);

  /// How many bytes were taken. If none, the next call must start with the same ones.
  std::size_t write(std::string_view bytes);

  /// What to poll for before a call that did nothing is tried again. TLS may have to write in order to read.
  short events_to_read() const { return events_to_read_; }
  short events_to_write() const { return events_to_write_; }

  void end_writing();

 private:
  /// For a call of OpenSSL that has not succeeded. False if the stream has ended.
  bool will_go_on(int status, short& events, std::string_view failure);

  Descriptor descriptor_;
  TlsSession tls_{nullptr, nullptr};
  short events_to_read_ = POLLIN;
  short events_to_write_ = POLLOUT;
};

/// Switches on an option of a socket.
void switch_on(int descriptor, int level, int option);

[[noreturn]] void fail_by_errno(std::string_view what);

}  // namespace colwire::net
