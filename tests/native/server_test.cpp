// A real server takes our sparse and replicated columns. Only TCP can carry them, and `Client` has no option for
// kinds, so this sends the packets itself. Run it through tools/clickhouse_server.py.

#include <colwire/client.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

#include "native/blocks.hpp"
#include "net/socket.hpp"
#include "protocol/tcp/client_packets.hpp"
#include "protocol/tcp/server_packets.hpp"

namespace colwire::test {
namespace {

ClientOptions server_options() {
  const char* const address = std::getenv("COLWIRE_SERVER");  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
  if (address == nullptr) throw std::runtime_error("COLWIRE_SERVER is not set");
  const std::string text = address;
  return ClientOptions::from_url("clickhouse://" + text.substr(0, text.find(':')) + text.substr(text.rfind(':')));
}

void insert_over_tcp(const ClientOptions& options, const std::string& sql, const Block& block, EncodeOptions encoding) {
  net::Socket socket(net::resolve(options.endpoints.front().host, options.endpoints.front().port).front());
  const auto await = [&socket](short events) {
    pollfd entry{socket.descriptor(), events, 0};
    if (poll(&entry, 1, 60'000) != 1) throw std::runtime_error("the server is silent");
  };
  tcp::ServerPacketDecoder answers({});
  Buffer out;
  std::array<char, 4096> in{};
  const auto send_and_await = [&]<typename Wanted>(Wanted /*type*/) {
    for (std::string_view rest = out.view(); !rest.empty(); rest.remove_prefix(socket.write(rest))) await(POLLOUT);
    out.clear();
    while (true) {
      const std::optional<tcp::ServerPacket> packet = answers.next();
      if (!packet) {
        await(POLLIN);
        const std::size_t count = socket.read(in).value();
        if (count == 0) throw std::runtime_error("the server closed the connection");
        answers.feed({in.data(), count});
      } else if (const auto* exception = std::get_if<ServerException>(&*packet)) {
        throw exception->to_error();
      } else if (const auto* wanted = std::get_if<Wanted>(&*packet)) {
        return *wanted;
      }
    }
  };

  tcp::append_hello({"", "default", ""}, out);
  encoding.revision = send_and_await(tcp::Hello()).revision;
  tcp::append_addendum({}, "", encoding.revision, out);
  tcp::append_query({"", sql, {}, {}}, encoding.revision, out);
  answers.start_query(false);
  for (const Block& part : {Block(), block, Block()}) {
    tcp::append_data_header("", out);
    out.append(Encoder(encoding).encode(part));
  }
  send_and_await(tcp::EndOfStream());
}

TEST(Server, TakesSparseAndReplicatedColumns) {
  const ClientOptions options = server_options();
  const Client client(options);
  const std::string rows = R"(
      SELECT if(number % 7 = 3, number, 0) AS n, if(n = 0, '', toString(n)) AS s, nullIf(s, '') AS o, (n, s) AS t,
             [s] AS a, toLowCardinality(s) AS l, s::Dynamic AS d, toJSONString(map('k', n))::JSON AS j
      FROM numbers(3000))";
  const Block block = client.query(rows).next().value_or(Block());
  ASSERT_EQ(block.rows(), 3000U);

  constexpr Kinds sparse{.sparse = true};
  constexpr Kinds replicated{.replicated = true};
  constexpr Kinds both{.sparse = true, .replicated = true};
  std::vector<EncodeOptions> encodings{
      {.choose_sparse = true},
      {.kinds = {{"n", sparse}, {"s", sparse}, {"o", sparse}, {"t.1", sparse}}},
      {.kinds = {{"n", both}, {"s", both}, {"o", both}, {"t.1", replicated}, {"t.2", both}}},
      {},
  };
  // The servers send replicated tuples and arrays, but an INSERT of one ends in their own "Bad cast" error.
  for (const char* name : {"n", "s", "o", "l", "d", "j"}) encodings.back().kinds[name] = replicated;

  for (const EncodeOptions& encoding : encodings) {
    client.execute("CREATE OR REPLACE TABLE colwire_kinds ENGINE = Memory EMPTY AS " + rows);
    insert_over_tcp(options, "INSERT INTO colwire_kinds VALUES", block, encoding);
    const Block stored = client.query("SELECT * FROM colwire_kinds").next().value_or(Block());
    for (const Field& field : block.schema()) {
      EXPECT_EQ(texts_of(stored.column(field.name)), texts_of(block.column(field.name))) << field.name;
    }
  }
  client.execute("DROP TABLE colwire_kinds");
}

}  // namespace
}  // namespace colwire::test
