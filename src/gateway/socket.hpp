#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"
#include "gateway/gateway.hpp"
#include "net/socket.hpp"

namespace colwire::gateway {

using Clock = std::chrono::steady_clock;

/// How long a wait may last.
struct Patience {
  Clock::time_point deadline;
  std::stop_token stop{};
};

/// The bytes from and to one client. Throws `ClientLost` if it breaks. One thread at a time.
class Duplex {
 public:
  virtual ~Duplex() = default;

  virtual const std::string& peer() const = 0;

  /// How many bytes came: 0 at the end of the stream, and nothing if patience ran out.
  virtual std::optional<std::size_t> read(std::span<char> buffer, const Patience& patience) = 0;

  /// Writes some of `bytes`, and says how many. Running out of patience is `ClientLost`.
  virtual std::size_t write(std::string_view bytes, const Patience& patience) = 0;

  /// Neither waits.
  virtual bool peer_has_left() const = 0;
  virtual bool has_room() const = 0;

  /// Ends our side, and drops what the peer still sends: closing over unread bytes would destroy our last ones.
  virtual void linger(const Patience& patience) = 0;
};

/// An accepted connection, with TLS if its listener has it.
class Socket final : public Duplex {
 public:
  Socket(net::Socket socket, std::string peer) : socket_(std::move(socket)), peer_(std::move(peer)) {}

  const std::string& peer() const override { return peer_; }
  std::optional<std::size_t> read(std::span<char> buffer, const Patience& patience) override;
  std::size_t write(std::string_view bytes, const Patience& patience) override;
  bool peer_has_left() const override;
  bool has_room() const override;
  void linger(const Patience& patience) override;

 private:
  net::Socket socket_;
  std::string peer_;
};

/// A listening port, which closes with this.
class Listener {
 public:
  explicit Listener(const Options& options);

  const std::string& url() const { return url_; }
  bool is_loopback() const { return loopback_; }

  /// Waits for a moment at most.
  std::optional<Socket> accept();

 private:
  std::optional<net::TlsContext> tls_;
  Descriptor descriptor_;
  std::string url_;
  bool loopback_ = false;
};

/// Whether a name or an address, with or without a port, can only mean this machine.
bool is_loopback_host(std::string_view host);

}  // namespace colwire::gateway
