#include "net/tls.hpp"

#include <openssl/ssl.h>
#include <sys/socket.h>

#include <cstdlib>
#include <filesystem>
#include <new>

#include "base/fail.hpp"

namespace colwire::net {
namespace {

int send_without_signal(BIO* bio, const char* bytes, int size) {
  const auto sent = static_cast<int>(::send(static_cast<int>(BIO_get_fd(bio, nullptr)), bytes, size, MSG_NOSIGNAL));
  BIO_clear_retry_flags(bio);
  if (BIO_sock_should_retry(sent) != 0) BIO_set_retry_write(bio);
  return sent;
}

// With OpenSSL's own, a peer that has left would end the whole program by SIGPIPE.
const BIO_METHOD* quiet_socket() {
  static const BIO_METHOD* const method = [] {
    const BIO_METHOD* const usual = BIO_s_socket();
    BIO_METHOD* const quiet = BIO_meth_new(BIO_TYPE_SOCKET, "socket without SIGPIPE");
    if (quiet == nullptr) throw std::bad_alloc();
    BIO_meth_set_create(quiet, BIO_meth_get_create(usual));
    BIO_meth_set_destroy(quiet, BIO_meth_get_destroy(usual));
    BIO_meth_set_ctrl(quiet, BIO_meth_get_ctrl(usual));
    BIO_meth_set_read(quiet, BIO_meth_get_read(usual));
    BIO_meth_set_write(quiet, send_without_signal);
    return quiet;
  }();
  return method;
}

const char* unless_empty(const std::string& path) { return path.empty() ? nullptr : path.c_str(); }

std::string chosen_ca_file;

}  // namespace

std::string default_ca_file() {
  const char* const named = std::getenv("SSL_CERT_FILE");
  return named != nullptr && *named != 0 ? named : chosen_ca_file;
}

void set_default_ca_file(std::string path) { chosen_ca_file = std::move(path); }

TlsContext::TlsContext() : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  SSL_CTX* const context = context_.get();
  if (context == nullptr) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);  // Each protocol above marks its own ends.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });  // Or it asks the terminal.
}

TlsContext TlsContext::for_client(const ClientOptions& options) {
  TlsContext tls;
  SSL_CTX* const context = tls.context_.get();
  SSL_CTX_set_verify(context, options.verify_tls ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, nullptr);
  std::error_code ignored;
  if (!options.ca_path.empty() && !std::filesystem::is_directory(options.ca_path, ignored)) {
    fail(ErrorCode::invalid_argument, "expected a folder of certificates for ca_path, found {}",
         excerpt(options.ca_path));
  }
  if (options.ca_file.empty() && options.ca_path.empty()) {
    if (const std::string file = default_ca_file(); !file.empty()) {
      SSL_CTX_load_verify_locations(context, file.c_str(), nullptr);
    } else {
      SSL_CTX_set_default_verify_file(context);
    }
    SSL_CTX_set_default_verify_dir(context);
  } else if (SSL_CTX_load_verify_locations(context, unless_empty(options.ca_file), unless_empty(options.ca_path)) !=
             1) {
    fail(ErrorCode::invalid_argument, "cannot read PEM certificates from the CA file {}", excerpt(options.ca_file));
  }
  if (!options.cert_file.empty()) tls.present(options.cert_file, options.key_file);
  return tls;
}

TlsContext TlsContext::for_server(const std::string& certificate_file, const std::string& key_file) {
  TlsContext tls;
  tls.present(certificate_file, key_file);
  return tls;
}

void TlsContext::present(const std::string& certificate_file, const std::string& key_file) {
  if (SSL_CTX_use_certificate_chain_file(context_.get(), certificate_file.c_str()) != 1) {
    fail(ErrorCode::invalid_argument, "cannot read a PEM certificate from {}", excerpt(certificate_file));
  }
  if (SSL_CTX_use_PrivateKey_file(context_.get(), key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context_.get()) != 1) {
    fail(ErrorCode::invalid_argument, "cannot read the certificate's PEM key from {}", excerpt(key_file));
  }
}

TlsSession TlsContext::session_over(int descriptor) const {
  TlsSession session(SSL_new(context_.get()), SSL_free);
  BIO* const bio = session ? BIO_new(quiet_socket()) : nullptr;
  if (bio == nullptr) throw std::bad_alloc();
  BIO_set_fd(bio, descriptor, BIO_NOCLOSE);
  SSL_set_bio(session.get(), bio, bio);
  return session;
}

TlsSession TlsContext::connect(int descriptor, const std::string& name) const {
  TlsSession session = session_over(descriptor);
  SSL* const ssl = session.get();
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name.c_str()) != 1) {
    if (SSL_set1_host(ssl, name.c_str()) != 1 || SSL_set_tlsext_host_name(ssl, name.c_str()) != 1) {
      fail(ErrorCode::invalid_argument, "TLS cannot use the host name {}", excerpt(name));
    }
  }
  SSL_set_connect_state(ssl);
  return session;
}

TlsSession TlsContext::accept(int descriptor) const {
  TlsSession session = session_over(descriptor);
  SSL_set_accept_state(session.get());
  return session;
}

void fail_by_setup(const std::string& reason) { throw Error(ErrorCode::io, reason).with(Delivery::unsent, false); }

}  // namespace colwire::net
