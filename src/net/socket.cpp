#include "net/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <system_error>
#include <utility>

#include "base/fail.hpp"

namespace colwire::net {
namespace {

constexpr std::string_view cannot_connect = "cannot connect";
constexpr std::string_view cannot_receive = "the connection broke while receiving";
constexpr std::string_view cannot_send = "the connection broke while sending";

bool must_wait() { return errno == EAGAIN || errno == EINTR; }

Descriptor open_socket(const Address& peer) {
  Descriptor descriptor(::socket(peer.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (descriptor.get() < 0) fail_by_errno(cannot_connect);
  return descriptor;
}

}  // namespace

void switch_on(int descriptor, int level, int option) {
  const int on = 1;
  ::setsockopt(descriptor, level, option, &on, sizeof on);
}

void fail_by_errno(std::string_view what) {
  fail(ErrorCode::io, "{}: {}", what, std::generic_category().message(errno));
}

Socket::Socket(const Address& peer) : Socket(open_socket(peer)) {
  if (::connect(descriptor(), peer.get(), peer.size) != 0 && errno != EINPROGRESS) fail_by_errno(cannot_connect);
}

Socket::Socket(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  switch_on(descriptor_.get(), IPPROTO_TCP, TCP_NODELAY);
  switch_on(descriptor_.get(), SOL_SOCKET, SO_KEEPALIVE);
}

Socket::~Socket() {
  if (descriptor() >= 0) ::shutdown(descriptor(), SHUT_RDWR);
}

bool Socket::has(short events) const {
  pollfd entry{descriptor(), events, 0};
  return ::poll(&entry, 1, 0) > 0;
}

bool Socket::has_connected() const {
  if (!has(POLLOUT)) return false;
  int error = 0;
  socklen_t size = sizeof error;
  ::getsockopt(descriptor(), SOL_SOCKET, SO_ERROR, &error, &size);
  if (error != 0) fail(ErrorCode::io, "{}: {}", cannot_connect, std::generic_category().message(error));
  return true;
}

bool Socket::will_go_on(int status, short& events, std::string_view failure) {
  const int why = SSL_get_error(tls_.get(), status);
  if (why == SSL_ERROR_ZERO_RETURN) return false;
  if (why == SSL_ERROR_SYSCALL) fail_by_errno(failure);
  if (why != SSL_ERROR_WANT_READ && why != SSL_ERROR_WANT_WRITE) {
    const char* const reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    fail(ErrorCode::io, "{}: {}", failure, reason != nullptr ? reason : "an error in TLS");
  }
  events = why == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
  return true;
}

bool Socket::shake_hands() try {
  constexpr std::string_view failure = "the TLS handshake failed";
  ERR_clear_error();
  const int status = SSL_do_handshake(tls_.get());
  if (status != 1 && !will_go_on(status, events_to_read_, failure)) {
    fail(ErrorCode::io, "{}: the server closed the connection", failure);
  }
  return status == 1;
} catch (const Error& error) {
  const long verdict = SSL_get_verify_result(tls_.get());
  if (verdict != X509_V_OK && SSL_get_verify_mode(tls_.get()) != SSL_VERIFY_NONE) {
    fail_by_setup(fmt::format("the server's TLS certificate is refused: {}", X509_verify_cert_error_string(verdict)));
  }
  fail(ErrorCode::io, "{}; is this the server's secure port?", error.reason());
}

std::optional<std::size_t> Socket::read(std::span<char> room) {
  if (!tls_) {
    if (const ssize_t count = ::recv(descriptor(), room.data(), room.size(), 0); count >= 0) return count;
    if (!must_wait()) fail_by_errno(cannot_receive);
    return std::nullopt;
  }
  ERR_clear_error();
  std::size_t count = 0;
  const int status = SSL_read_ex(tls_.get(), room.data(), room.size(), &count);
  if (status != 1 && will_go_on(status, events_to_read_, cannot_receive)) return std::nullopt;
  return count;
}

std::size_t Socket::write(std::string_view bytes) {
  if (!tls_) {
    if (const ssize_t count = ::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL); count >= 0) return count;
    if (!must_wait()) fail_by_errno(cannot_send);
    return 0;
  }
  ERR_clear_error();
  std::size_t count = 0;
  const int status = SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &count);
  if (status != 1 && !will_go_on(status, events_to_write_, cannot_send)) {
    fail(ErrorCode::io, "{}: the peer has closed it", cannot_send);
  }
  return count;
}

void Socket::end_writing() {
  if (tls_) SSL_shutdown(tls_.get());
  ::shutdown(descriptor(), SHUT_WR);
}

}  // namespace colwire::net
