#pragma once

#include <colwire/client_options.hpp>

#include <memory>
#include <string>

struct ssl_st;
struct ssl_ctx_st;

namespace colwire::net {

using TlsSession = std::unique_ptr<ssl_st, void (*)(ssl_st*)>;

/// The certificates and rules that the TLS connections of one side share. Copies share them too.
class TlsContext {
 public:
  /// Both read their files, and throw `ErrorCode::invalid_argument` for one that will not do.
  static TlsContext for_client(const ClientOptions& options);
  static TlsContext for_server(const std::string& certificate_file, const std::string& key_file);

  /// Each runs over `descriptor`, which it does not own. `name` is what the server's certificate must show.
  TlsSession connect(int descriptor, const std::string& name) const;
  TlsSession accept(int descriptor) const;

 private:
  TlsContext();
  void present(const std::string& certificate_file, const std::string& key_file);
  TlsSession session_over(int descriptor) const;

  std::shared_ptr<ssl_ctx_st> context_;
};

/// The certificates to trust where the options name none: SSL_CERT_FILE, or else the file that was set here. Empty
/// leaves that to OpenSSL and libcurl. @pre No other thread connects while it is set.
std::string default_ca_file();
void set_default_ca_file(std::string path);

/// An error that no retry mends, since it comes from how the two sides are set up.
[[noreturn]] void fail_by_setup(const std::string& reason);

}  // namespace colwire::net
