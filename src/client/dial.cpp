#include "client/dial.hpp"

#include <utility>

#include "base/fail.hpp"
#include "net/lookup.hpp"

namespace colwire::client {
namespace {

Task<net::Socket> connect_to_any(const std::vector<net::Address>& addresses, const Deadline& deadline, Watch& watch) {
  for (auto address = addresses.begin();; ++address) {
    try {
      net::Socket socket(*address);
      while (!socket.has_connected()) co_await watch.wait(socket.descriptor(), POLLOUT, deadline);
      co_return std::move(socket);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::io || watch.has_ended() || address + 1 == addresses.end()) throw;
    }
  }
}

}  // namespace

Task<std::vector<net::Address>> look_up(const Endpoint& endpoint, const Deadline& deadline, Watch& watch) {
  if (const std::optional<net::Address> address = net::numeric_address(endpoint.host, endpoint.port)) {
    co_return std::vector(1, *address);
  }
  const net::Lookup lookup(endpoint.host, endpoint.port);
  while (true) {
    if (std::optional<std::vector<net::Address>> addresses = lookup.result()) co_return std::move(*addresses);
    if (deadline.passed()) fail(ErrorCode::timeout, "cannot resolve the host within {}", deadline.text());
    co_await watch.wait(lookup.descriptor(), POLLIN, deadline);
  }
}

Task<net::Socket> dial(const Destination& destination, const Deadline& deadline, Watch& watch) {
  const std::vector<net::Address> addresses = co_await look_up(destination.endpoint, deadline, watch);
  net::Socket socket = co_await connect_to_any(addresses, deadline, watch);
  if (destination.tls) {
    const std::string& name = destination.options->tls_server_name;
    socket.use_tls(destination.tls->connect(socket.descriptor(), name.empty() ? destination.endpoint.host : name));
    while (!socket.shake_hands()) co_await watch.wait(socket.descriptor(), socket.events_to_read(), deadline);
  }
  co_return std::move(socket);
}

}  // namespace colwire::client
