#include "client/socket.hpp"

// Before Asio: Boost 1.74 uses std::exchange without including it.
#include <utility>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>

#include <optional>

#include "base/slabs.hpp"

namespace colwire::client {
namespace {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using Status = boost::system::error_code;

constexpr std::size_t read_bytes = std::size_t{256} << 10;

// An operation's outcome. Its handler runs only inside calls on the socket, so no lock guards it.
struct Outcome {
  bool done = false;
  Status status;
  std::size_t bytes = 0;

  auto handler() {
    *this = {};
    return [this](const Status& result, std::size_t count) { *this = {true, result, count}; };
  }
};

}  // namespace

class Socket::Impl {
 public:
  void connect(const Endpoint& endpoint, const Deadline& deadline, Watch& watch) {
    Tcp::resolver resolver(io_);
    Tcp::resolver::results_type addresses;
    resolver.async_resolve(endpoint.host, std::to_string(endpoint.port), Tcp::resolver::numeric_service,
                           [&addresses, done = step_.handler()](const Status& status, const auto& found) {
                             addresses = found;
                             done(status, 0);
                           });
    wait(step_, deadline, watch);
    if (step_.status) fail(ErrorCode::io, "cannot resolve the host: {}", step_.status.message());

    asio::async_connect(socket_, addresses,
                        [done = step_.handler()](const Status& status, const Tcp::endpoint&) { done(status, 0); });
    wait(step_, deadline, watch);
    if (step_.status) fail(ErrorCode::io, "cannot connect: {}", step_.status.message());
    Status ignored;  // The peer may be gone already, which the first read will say.
    socket_.set_option(Tcp::no_delay(true), ignored);
    socket_.set_option(Tcp::socket::keep_alive(true), ignored);
  }

  void start_tls(const std::string& host, const ClientOptions& options, const Deadline& deadline, Watch& watch) {
    asio::ssl::context context(asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
    context.set_verify_mode(options.verify_tls ? asio::ssl::verify_peer : asio::ssl::verify_none);
    Status status;
    if (options.ca_file.empty()) {
      context.set_default_verify_paths();
    } else if (context.load_verify_file(options.ca_file, status)) {
      fail(ErrorCode::invalid_argument, "cannot read PEM certificates from the CA file {}", excerpt(options.ca_file));
    }

    SSL* ssl = tls_.emplace(socket_, context).native_handle();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) != 1) {
      if (SSL_set1_host(ssl, host.c_str()) != 1 || SSL_set_tlsext_host_name(ssl, host.c_str()) != 1) {
        fail(ErrorCode::invalid_argument, "TLS cannot use the host name {}", excerpt(host));
      }
    }
    tls_->async_handshake(asio::ssl::stream_base::client, [done = step_.handler()](const Status& s) { done(s, 0); });
    wait(step_, deadline, watch);
    if (!step_.status) return;
    if (const long verdict = SSL_get_verify_result(ssl); options.verify_tls && verdict != X509_V_OK) {
      fail(ErrorCode::io, "the server's TLS certificate is refused: {}", X509_verify_cert_error_string(verdict));
    }
    fail(ErrorCode::io, "the TLS handshake failed: {}; is this the server's secure port?", step_.status.message());
  }

  Received read(const Deadline& deadline, Watch& watch) {
    start_reading();
    wait(read_, deadline, watch);
    return take_read();
  }

  Received try_read() {
    start_reading();
    io_.restart();
    io_.poll();
    return read_.done ? take_read() : Received();
  }

  void end_block() { slabs_.end_block(); }

  void write(std::string_view bytes, Deadline deadline, Watch& watch) {
    if (std::exchange(writing_, true)) fail(ErrorCode::io, "an earlier write to the connection was interrupted");
    for (; !bytes.empty(); bytes.remove_prefix(step_.bytes)) {
      watch.check();  // Not once it has begun: bytes that went out at once must not count as interrupted.
      deadline.restart();
      const auto buffer = asio::buffer(bytes.data(), bytes.size());
      tls_ ? tls_->async_write_some(buffer, step_.handler()) : socket_.async_write_some(buffer, step_.handler());
      try {
        wait_in_slices(step_, deadline, watch);
      } catch (...) {
        Status ignored;
        socket_.close(ignored);  // The pending write points at bytes that are about to go.
        throw;
      }
      if (step_.status) fail(ErrorCode::io, "the connection broke while sending: {}", step_.status.message());
    }
    writing_ = false;
  }

 private:
  // A read stays pending across calls, so that an interrupted wait loses nothing.
  void start_reading() {
    if (std::exchange(reading_, true)) return;
    room_ = slabs_.room(read_bytes);
    const auto buffer = asio::buffer(room_.bytes.data(), room_.bytes.size());
    tls_ ? tls_->async_read_some(buffer, read_.handler()) : socket_.async_read_some(buffer, read_.handler());
  }

  Received take_read() {
    if (read_.status == asio::error::eof || read_.status == asio::ssl::error::stream_truncated) {
      fail(ErrorCode::io, "the server closed the connection");
    }
    if (read_.status) fail(ErrorCode::io, "the connection broke while receiving: {}", read_.status.message());
    reading_ = false;
    slabs_.commit(read_.bytes);
    return {{room_.bytes.data(), read_.bytes}, std::move(room_.owner)};
  }

  void wait(const Outcome& outcome, const Deadline& deadline, Watch& watch) {
    watch.check();
    wait_in_slices(outcome, deadline, watch);
  }

  void wait_in_slices(const Outcome& outcome, const Deadline& deadline, Watch& watch) {
    while (!outcome.done) {
      io_.restart();
      if (io_.run_one_for(Watch::slice) != 0) continue;
      watch.check();
      deadline.check();
    }
  }

  Slabs slabs_;
  Slabs::Room room_;  // Of the pending read.
  Outcome read_;
  Outcome step_;
  bool reading_ = false;
  bool writing_ = false;

  asio::io_context io_{1};
  Tcp::socket socket_{io_};
  std::optional<asio::ssl::stream<Tcp::socket&>> tls_;
};

Socket::Socket(const Endpoint& endpoint, const ClientOptions& options, const Deadline& deadline, Watch& watch) try
    : impl_(std::make_unique<Impl>()) {
  impl_->connect(endpoint, deadline, watch);
  if (options.tls) impl_->start_tls(endpoint.host, options, deadline, watch);
} catch (const boost::system::system_error& error) {
  fail(ErrorCode::io, "cannot open a connection: {}", error.what());
}

Socket::~Socket() = default;

Socket::Received Socket::read(const Deadline& deadline, Watch& watch) { return impl_->read(deadline, watch); }
Socket::Received Socket::try_read() { return impl_->try_read(); }
void Socket::end_block() { impl_->end_block(); }
void Socket::write(std::string_view bytes, Deadline deadline, Watch& watch) { impl_->write(bytes, deadline, watch); }

}  // namespace colwire::client
