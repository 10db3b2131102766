#include "gateway/socket.hpp"

#include <array>
#include <thread>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "base/split.hpp"
#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

// Every wait is cut into slices, between which it looks at its deadline and its stop token.
constexpr std::chrono::milliseconds wait_slice{100};

bool becomes_ready(int descriptor, short events) {
  pollfd entry{descriptor, events, 0};
  return poll(&entry, 1, static_cast<int>(wait_slice.count())) > 0;
}

/// False if patience runs out first.
bool wait_for(const net::Socket& socket, short events, const Patience& patience) {
  while (!becomes_ready(socket.descriptor(), events)) {
    if (patience.stop.stop_requested() || Clock::now() >= patience.deadline) return false;
  }
  return true;
}

// The host loses its brackets. The port may be empty.
std::pair<std::string_view, std::string_view> split_port(std::string_view address) {
  const bool bracketed = address.starts_with('[');
  address.remove_prefix(bracketed ? 1 : 0);
  const std::string_view host = take_until(address, bracketed ? ']' : ':');
  if (bracketed) take_until(address, ':');
  return {host, address};
}

Descriptor listen_on(std::string_view text) {
  const auto [host, digits] = split_port(text);
  const std::optional<std::uint16_t> port = parse_number<std::uint16_t>(digits);
  if (host.empty() || !port)
    fail(ErrorCode::invalid_argument, "expected HOST:PORT to listen on, found {}", excerpt(text));
  try {
    const net::Address address = net::resolve(std::string(host), *port).front();
    Descriptor descriptor(socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    net::switch_on(descriptor.get(), SOL_SOCKET, SO_REUSEADDR);
    if (bind(descriptor.get(), address.get(), address.size) != 0 || listen(descriptor.get(), SOMAXCONN) != 0) {
      net::fail_by_errno("cannot listen");
    }
    return descriptor;
  } catch (const Error& error) {
    throw error.within({.source = std::string(text)});
  }
}

std::optional<net::TlsContext> load_tls(const Options& options) {
  if (options.tls_certificate.empty()) return std::nullopt;
  return net::TlsContext::for_server(options.tls_certificate, options.tls_key);
}

}  // namespace

bool is_loopback_host(std::string_view host) {
  const std::string_view name = split_port(host).first;
  const bool numeric = std::ranges::all_of(name, [](char c) { return is_digit(c) || c == '.'; });
  return equal_ignoring_case(name, "localhost") || name == "::1" || (numeric && name.starts_with("127."));
}

std::optional<std::size_t> Socket::read(std::span<char> buffer, const Patience& patience) try {
  if (Clock::now() >= patience.deadline) return std::nullopt;  // Or a steady trickle would never meet it.
  do {
    if (const std::optional<std::size_t> count = socket_.read(buffer)) return count;
  } while (wait_for(socket_, socket_.events_to_read(), patience));
  return std::nullopt;
} catch (const Error& error) {
  throw ClientLost(error.reason());
}

std::size_t Socket::write(std::string_view bytes, const Patience& patience) try {
  do {
    if (const std::size_t count = socket_.write(bytes)) return count;
  } while (wait_for(socket_, socket_.events_to_write(), patience));
  throw ClientLost("the client stopped reading");
} catch (const Error& error) {
  throw ClientLost(error.reason());
}

bool Socket::peer_has_left() const { return socket_.has(POLLRDHUP); }
bool Socket::has_room() const { return socket_.has(POLLOUT); }

void Socket::linger(const Patience& patience) {
  socket_.end_writing();
  std::array<char, 16384> dropped{};
  while (!patience.stop.stop_requested() && Clock::now() < patience.deadline && wait_for(socket_, POLLIN, patience)) {
    if (recv(socket_.descriptor(), dropped.data(), dropped.size(), 0) <= 0) return;
  }
}

Listener::Listener(const Options& options) : tls_(load_tls(options)), descriptor_(listen_on(options.listen)) {
  net::Address address;
  getsockname(descriptor_.get(), address.get(), &address.size);
  url_ = fmt::format("{}://{}", tls_ ? "https" : "http", address.text());
  loopback_ = is_loopback_host(address.text());
}

std::optional<Socket> Listener::accept() {
  if (!becomes_ready(descriptor_.get(), POLLIN)) return std::nullopt;
  net::Address peer;
  Descriptor accepted(accept4(descriptor_.get(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (accepted.get() < 0) {
    if (errno == EMFILE || errno == ENFILE) std::this_thread::sleep_for(wait_slice);  // The port stays ready.
    return std::nullopt;
  }
  net::Socket socket(std::move(accepted));
  if (tls_) socket.use_tls(tls_->accept(socket.descriptor()));
  return Socket(std::move(socket), peer.text());
}

}  // namespace colwire::gateway
