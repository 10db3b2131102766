#include "gateway/socket.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <system_error>
#include <thread>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "base/split.hpp"
#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

// Every wait is cut into slices, between which it looks at its deadline and its stop token.
constexpr std::chrono::milliseconds wait_slice{100};

std::string errno_text() { return std::generic_category().message(errno); }

bool is_ready(const Descriptor& descriptor, short events, std::chrono::milliseconds wait = {}) {
  pollfd entry{descriptor.get(), events, 0};
  return poll(&entry, 1, static_cast<int>(wait.count())) > 0;
}

bool has_run_out(const Patience& patience) {
  return patience.stop.stop_requested() || Clock::now() >= patience.deadline;
}

void switch_on(const Descriptor& descriptor, int level, int option) {
  const int on = 1;
  setsockopt(descriptor.get(), level, option, &on, sizeof on);
}

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  std::string text() {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
    return storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port.data())
                                         : fmt::format("{}:{}", host.data(), port.data());
  }
};

// The host loses its brackets. The port may be empty.
std::pair<std::string_view, std::string_view> split_port(std::string_view address) {
  const bool bracketed = address.starts_with('[');
  address.remove_prefix(bracketed ? 1 : 0);
  const std::string_view host = take_until(address, bracketed ? ']' : ':');
  if (bracketed) take_until(address, ':');
  return {host, address};
}

Descriptor listen_on(std::string_view address) {
  const auto [host, port] = split_port(address);
  if (host.empty() || !parse_number<std::uint16_t>(port)) {
    fail(ErrorCode::invalid_argument, "expected HOST:PORT to listen on, found {}", excerpt(address));
  }
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int status = getaddrinfo(std::string(host).c_str(), std::string(port).c_str(), &hints, &found)) {
    fail(ErrorCode::io, "cannot resolve {}: {}", excerpt(host), gai_strerror(status));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> first(found, freeaddrinfo);
  Descriptor descriptor(socket(first->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  switch_on(descriptor, SOL_SOCKET, SO_REUSEADDR);
  if (bind(descriptor.get(), first->ai_addr, first->ai_addrlen) != 0 || listen(descriptor.get(), SOMAXCONN) != 0) {
    fail(ErrorCode::io, "cannot listen on {}: {}", address, errno_text());
  }
  return descriptor;
}

std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> load_tls(const Options& options) {
  if (options.tls_certificate.empty()) return {nullptr, SSL_CTX_free};
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE);
  SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);  // HTTP marks the end of a body itself.
  if (SSL_CTX_use_certificate_chain_file(context.get(), options.tls_certificate.c_str()) != 1) {
    fail(ErrorCode::invalid_argument, "cannot read a PEM certificate from {}", excerpt(options.tls_certificate));
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), options.tls_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    fail(ErrorCode::invalid_argument, "cannot read the certificate's PEM key from {}", excerpt(options.tls_key));
  }
  return context;
}

}  // namespace

bool is_loopback_host(std::string_view host) {
  const std::string_view name = split_port(host).first;
  const bool numeric = std::ranges::all_of(name, [](char c) { return is_digit(c) || c == '.'; });
  return equal_ignoring_case(name, "localhost") || name == "::1" || (numeric && name.starts_with("127."));
}

Socket::Socket(Descriptor descriptor, std::string peer, SSL_CTX* tls)
    : descriptor_(std::move(descriptor)), peer_(std::move(peer)), tls_(nullptr, SSL_free) {
  switch_on(descriptor_, IPPROTO_TCP, TCP_NODELAY);
  switch_on(descriptor_, SOL_SOCKET, SO_KEEPALIVE);
  if (tls == nullptr) return;
  tls_.reset(SSL_new(tls));
  if (!tls_ || SSL_set_fd(tls_.get(), descriptor_.get()) != 1) throw std::bad_alloc();
  SSL_set_accept_state(tls_.get());  // The first read shakes hands.
}

template <typename Plain, typename Secure>
std::optional<std::size_t> Socket::transfer(short events, const Patience& patience, Plain plain, Secure secure) {
  while (true) {
    if (tls_) {
      ERR_clear_error();
      std::size_t count = 0;
      const int status = SSL_get_error(tls_.get(), secure(count));
      if (status == SSL_ERROR_NONE || (status == SSL_ERROR_ZERO_RETURN && events == POLLIN)) return count;
      if (status != SSL_ERROR_WANT_READ && status != SSL_ERROR_WANT_WRITE) throw ClientLost("TLS failed");
      events = status == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else {
      if (const ssize_t count = plain(); count >= 0) return count;
      if (errno != EAGAIN && errno != EINTR) throw ClientLost(errno_text());
    }
    while (!is_ready(descriptor_, events, wait_slice)) {
      if (has_run_out(patience)) return std::nullopt;
    }
  }
}

std::optional<std::size_t> Socket::read(std::span<char> buffer, const Patience& patience) {
  if (Clock::now() >= patience.deadline) return std::nullopt;  // Or a steady trickle would never meet it.
  return transfer(
      POLLIN, patience, [&] { return recv(descriptor_.get(), buffer.data(), buffer.size(), 0); },
      [&](std::size_t& count) { return SSL_read_ex(tls_.get(), buffer.data(), buffer.size(), &count); });
}

std::size_t Socket::write(std::string_view bytes, const Patience& patience) {
  const std::optional<std::size_t> written = transfer(
      POLLOUT, patience, [&] { return send(descriptor_.get(), bytes.data(), bytes.size(), 0); },
      [&](std::size_t& count) { return SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &count); });
  if (written.value_or(0) == 0) throw ClientLost("the client stopped reading");
  return *written;
}

bool Socket::peer_has_left() const { return is_ready(descriptor_, POLLRDHUP); }
bool Socket::has_room() const { return is_ready(descriptor_, POLLOUT); }

void Socket::linger(const Patience& patience) {
  if (tls_) SSL_shutdown(tls_.get());
  shutdown(descriptor_.get(), SHUT_WR);
  std::array<char, 16384> dropped{};
  while (!has_run_out(patience)) {
    if (!is_ready(descriptor_, POLLIN, wait_slice)) continue;
    if (recv(descriptor_.get(), dropped.data(), dropped.size(), 0) <= 0) return;
  }
}

Listener::Listener(const Options& options) : tls_(load_tls(options)), descriptor_(listen_on(options.listen)) {
  SocketAddress address;
  getsockname(descriptor_.get(), address.get(), &address.size);
  url_ = fmt::format("{}://{}", tls_ ? "https" : "http", address.text());
  loopback_ = is_loopback_host(address.text());
}

std::optional<Socket> Listener::accept() {
  if (!is_ready(descriptor_, POLLIN, wait_slice)) return std::nullopt;
  SocketAddress peer;
  Descriptor accepted(accept4(descriptor_.get(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (accepted.get() >= 0) return Socket(std::move(accepted), peer.text(), tls_.get());
  if (errno == EMFILE || errno == ENFILE) std::this_thread::sleep_for(wait_slice);  // The port stays ready.
  return std::nullopt;
}

}  // namespace colwire::gateway
