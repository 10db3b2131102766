#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace colwire::net {

/// An IPv4 or IPv6 address, with a port.
struct Address {
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }

  /// `127.0.0.1` or `[::1]`.
  std::string host() const;
  std::uint16_t port() const;
  std::string text() const { return host() + ':' + std::to_string(port()); }

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

/// At least one address, best first. It blocks for as long as the system's resolver does.
std::vector<Address> resolve(const std::string& host, std::uint16_t port);

/// Nothing if `host` is a name.
std::optional<Address> numeric_address(const std::string& host, std::uint16_t port);

}  // namespace colwire::net
