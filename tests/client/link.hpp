#pragma once

#include <colwire/builder.hpp>
#include <colwire/client.hpp>

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <thread>

#include "support/bytes.hpp"

// The server in COLWIRE_SERVER, over each transport.

namespace colwire::test {

using namespace std::literals;
using Numbers = std::vector<std::uint64_t>;

inline constexpr std::string_view endless = "SELECT number FROM system.numbers";
inline constexpr std::string_view silent = "SELECT sum(sleep(0.05)) FROM system.numbers SETTINGS max_block_size = 1";

inline Numbers numbers_of(Reader&& reader) {
  Numbers all;
  while (const std::optional<Block> block = reader.next()) {
    for (std::size_t row = 0; row < block->rows(); ++row) all.push_back(block->column(0).at(row).get<std::uint64_t>());
  }
  return all;
}

inline std::string text_of(Reader&& reader) { return std::string(reader.next().value().column(0).at(0).string()); }

inline Block block_of(const Numbers& numbers) {
  BlockBuilder builder(Schema::parse("n UInt64"));
  builder.column<std::uint64_t>("n").extend(numbers);
  return builder.finish();
}

class Link : public testing::TestWithParam<Transport> {
 protected:
  void SetUp() override {
    const char* address = std::getenv("COLWIRE_SERVER");
    ASSERT_NE(address, nullptr) << "run this through tools/clickhouse_server.py";
    const std::string text = address;
    const std::string port = text.substr((tcp() ? text.rfind(':') : text.find(':')) + 1);
    options.transport = GetParam();
    options.endpoints = {{text.substr(0, text.find(':')), static_cast<std::uint16_t>(std::stoi(port))}};
    options.max_connections = 1;  // So that each query meets whatever the one before it left.
    options.read_timeout = 30s;
    server = Client(options).server();
  }

  static bool tcp() { return GetParam() == Transport::tcp; }
  bool old() const { return server.version.starts_with("18."); }
  bool has_events() const { return tcp() || server.version.starts_with("26.9"); }

  /// A client with a session and one without: they recover in different ways.
  std::array<Client, 2> both_clients() const {
    ClientOptions with_session = options;
    with_session.session = true;
    return {Client(options), Client(with_session)};
  }

  void create_table(std::string_view columns = "n UInt64") const {
    Client(options).execute("DROP TABLE IF EXISTS client_test");
    Client(options).execute("CREATE TABLE client_test (" + std::string(columns) + ") ENGINE = Memory");
  }

  Numbers stored() const { return numbers_of(Client(options).query("SELECT n FROM client_test ORDER BY n")); }

  bool ends_on_server(const std::string& id) const {
    const Client watcher(options);
    for (int tries = 0; tries < 1000; ++tries, std::this_thread::sleep_for(20ms)) {
      if (numbers_of(watcher.query("SELECT 1 FROM system.processes WHERE query_id = '" + id + "'")).empty())
        return true;
    }
    return false;
  }

  /// This process's open sockets to the server, by their local ports.
  std::map<int, int> sockets() const {
    std::map<int, int> found;
    for (int descriptor = 0; descriptor < 256; ++descriptor) {
      sockaddr_in address{};
      socklen_t size = sizeof address;
      auto* generic = reinterpret_cast<sockaddr*>(&address);
      if (getpeername(descriptor, generic, &size) != 0 || ntohs(address.sin_port) != server.endpoint.port) continue;
      getsockname(descriptor, generic, &size);
      found[ntohs(address.sin_port)] = descriptor;
    }
    return found;
  }

  ClientOptions options;
  ServerInfo server;
};

}  // namespace colwire::test
