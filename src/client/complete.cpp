#include "client/complete.hpp"

#include <algorithm>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "client/url.hpp"
#include "types/sql_tokens.hpp"

namespace colwire::client {
namespace {

bool is_made_of(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(text, [&](char c) { return is_word_character(c) || punctuation.find(c) != text.npos; });
}

void check_host(const std::string& host) {
  if (host.empty() || !is_made_of(host, ".-:%")) {
    fail(ErrorCode::invalid_argument, "expected a host's name or address, found {}", excerpt(host));
  }
}

void complete_tls(ClientOptions& options) {
  if (!options.tls && !(options.ca_file.empty() && options.ca_path.empty())) {
    fail(ErrorCode::invalid_argument, "a CA file is given but TLS is off; use clickhouses:// or https://");
  }
  if (!options.tls && !(options.cert_file.empty() && options.tls_server_name.empty())) {
    fail(ErrorCode::invalid_argument, "cert_file and tls_server_name need TLS; use clickhouses:// or https://");
  }
  if (options.cert_file.empty() && !options.key_file.empty())
    fail(ErrorCode::invalid_argument, "key_file needs cert_file");
  if (options.key_file.empty()) options.key_file = options.cert_file;
  if (!options.tls_server_name.empty()) check_host(options.tls_server_name);
}

void complete_http(ClientOptions& options) {
  if (options.transport != Transport::http && !(options.headers.empty() && options.http_path.empty())) {
    fail(ErrorCode::invalid_argument, "headers and http_path need HTTP; use http:// or https://");
  }
  for (const auto& [name, value] : options.headers) {
    // With a colon for the equals sign, the name would hold a secret.
    if (name.empty() || !is_made_of(name, "-.")) {
      fail(ErrorCode::invalid_argument, "expected letters, digits and hyphens in a header's name");
    }
    if (is_any(name, {"Content-Length", "Content-Type", "Content-Encoding", "Transfer-Encoding", "Accept-Encoding",
                      "X-ClickHouse-Format"})) {
      fail(ErrorCode::invalid_argument, "the client itself must set the header {}", name);
    }
    header_line(name, value);
  }
  if (!is_made_of(options.http_path, "/-.~%!$&'()*+,;=:@")) {
    fail(ErrorCode::invalid_argument, "expected a path such as /clickhouse/ for http_path");
  }
}

}  // namespace

ClientOptions completed(ClientOptions options) {
  if (options.endpoints.empty()) fail(ErrorCode::invalid_argument, "a client needs at least one endpoint");
  if (options.max_connections == 0) fail(ErrorCode::invalid_argument, "max_connections must be at least 1");
  complete_tls(options);
  complete_http(options);
  const bool http = options.transport == Transport::http;
  for (Endpoint& endpoint : options.endpoints) {
    check_host(endpoint.host);
    if (endpoint.port == 0) endpoint.port = http ? (options.tls ? 8443 : 8123) : (options.tls ? 9440 : 9000);
  }
  if (!options.token.empty() && !options.password.value_or("").empty()) {
    fail(ErrorCode::invalid_argument, "expected a token or a password, found both");
  }
  if (!options.password) options.password = options.token.empty() ? variable("CLICKHOUSE_PASSWORD") : "";
  if (options.session) options.max_connections = 1;
  return options;
}

}  // namespace colwire::client
