#pragma once

#include <colwire/compression.hpp>
#include <colwire/limits.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace colwire {

/// ClickHouse's native protocol, or its HTTP interface.
enum class Transport { tcp, http };

/// Where a server listens.
struct Endpoint {
  std::string host = "localhost";  ///< A name, or an address without brackets.
  std::uint16_t port = 0;          ///< 0 is the transport's usual port: 9000, 9440, 8123 or 8443.
};

/// Names, and values as text.
using Settings = std::map<std::string, std::string>;

/// Which of several hosts gets a query.
enum class Balance {
  failover,     ///< The one that last worked.
  round_robin,  ///< Each in turn.
};

/// Where and how a `Client` connects.
struct ClientOptions {
  Transport transport = Transport::tcp;
  std::vector<Endpoint> endpoints{Endpoint{}};  ///< One that fails is tried last for half a minute.
  std::string user = "default";
  std::optional<std::string> password{};  ///< If unset, the variable CLICKHOUSE_PASSWORD, or else empty.
  std::string database{};                 ///< Empty is the user's default.
  Settings settings{};                    ///< For every query.

  bool tls = false;        ///< Over TCP and HTTP alike.
  bool verify_tls = true;  ///< The certificate's chain, and that it names the host.
  std::string ca_file{};   ///< PEM certificates to trust in place of the system's.

  std::chrono::milliseconds connect_timeout{10'000};  ///< For each host: its name, TCP and TLS. 0 is none.
  std::chrono::milliseconds read_timeout{300'000};    ///< The longest silence, or stall in sending. 0 is none.

  std::chrono::milliseconds idle_timeout{60'000};  ///< A connection is not reused after resting this long. 0 is none.

  Compression compression = Compression::lz4;  ///< `none` sends no frames at all.
  bool chunked = false;                        ///< Prefer TCP's chunked mode where the server leaves the choice.
  bool framing = true;                         ///< Use HTTP framing where the server has it.

  /// How many queries can be open at once. Each has a connection, which is kept for the next.
  std::size_t max_connections = 8;

  /// Use one connection, on which temporary tables, transactions and roles last.
  bool session = false;

  Limits limits{};

  std::string ca_path{};          ///< A folder of certificates to trust, as `openssl rehash` leaves it.
  std::string cert_file{};        ///< Our own PEM certificate. Without a password, it is offered as the login.
  std::string key_file{};         ///< Its key, if that is not in the same file.
  std::string tls_server_name{};  ///< What the server's certificate must name, in place of the host.

  std::string token{};      ///< A bearer token, in place of the user and password.
  std::string quota_key{};  ///< For a quota that is keyed by the client.

  std::map<std::string, std::string> headers{};  ///< For every HTTP request.
  std::string http_path{};                       ///< Where a proxy publishes the server, such as `/clickhouse/`.

  Balance balance = Balance::failover;
  std::chrono::milliseconds max_lifetime{0};  ///< A connection is not reused once it is this old. 0 is none.

  /// For a turn in a full pool. If unset, `connect_timeout`.
  std::optional<std::chrono::milliseconds> pool_timeout{};

  /// For the first answer of a server that may have to wake. If unset, 300 s, or `connect_timeout` if that has been
  /// changed. While another host is left to try, it is at most `connect_timeout`.
  std::optional<std::chrono::milliseconds> handshake_timeout{};

  /// Reads `clickhouse://user:password@host:9000,other/database?name=value`; also `clickhouses`, `http` and `https`.
  /// A name is a member above from `verify_tls` on, with seconds for times, or `header.NAME`, or else a setting.
  /// Without a user it takes the variable CLICKHOUSE_USER. No error repeats the password.
  static ClientOptions from_url(std::string_view url);

  /// Sets what `name=value` would in a URL.
  void set(std::string_view name, std::string_view value);
};

}  // namespace colwire
#pragma GCC visibility pop
