#include "net/address.hpp"

#include <netdb.h>
#include <netinet/in.h>

#include <array>
#include <cstring>
#include <memory>

#include "base/fail.hpp"

namespace colwire::net {
namespace {

/// Returns the status of `getaddrinfo`.
int find_addresses(const std::string& host, std::uint16_t port, int flags, std::vector<Address>& addresses) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = flags | AI_NUMERICSERV;
  addrinfo* first = nullptr;
  if (const int status = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first)) return status;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, ::freeaddrinfo);
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    Address& address = addresses.emplace_back();
    address.size = found->ai_addrlen;
    std::memcpy(&address.storage, found->ai_addr, address.size);
  }
  return 0;
}

}  // namespace

std::string Address::host() const {
  std::array<char, NI_MAXHOST> digits{};
  ::getnameinfo(get(), size, digits.data(), digits.size(), nullptr, 0, NI_NUMERICHOST);
  return storage.ss_family == AF_INET6 ? fmt::format("[{}]", digits.data()) : digits.data();
}

std::uint16_t Address::port() const {
  static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
  sockaddr_in start{};
  std::memcpy(&start, &storage, sizeof start);
  return ntohs(start.sin_port);
}

std::vector<Address> resolve(const std::string& host, std::uint16_t port) {
  std::vector<Address> addresses;
  if (const int status = find_addresses(host, port, 0, addresses)) {
    fail(ErrorCode::io, "cannot resolve the host: {}", ::gai_strerror(status));
  }
  return addresses;
}

std::optional<Address> numeric_address(const std::string& host, std::uint16_t port) {
  std::vector<Address> addresses;
  return find_addresses(host, port, AI_NUMERICHOST, addresses) == 0 ? std::optional(addresses.front()) : std::nullopt;
}

}  // namespace colwire::net
