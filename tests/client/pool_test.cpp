// Turns, connections, hosts and forks.

#include <sys/wait.h>
#include <unistd.h>

#include "client/link.hpp"

namespace colwire::test {
namespace {

/// A port that is ours, and on which nothing listens.
class RefusingPort {
 public:
  RefusingPort() {
    sockaddr_in address{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(descriptor_, generic, size) != 0 || getsockname(descriptor_, generic, &size) != 0)
      throw std::runtime_error("no port");
    endpoint = {"127.0.0.1", ntohs(address.sin_port)};
  }
  ~RefusingPort() { close(descriptor_); }

  Endpoint endpoint;

 private:
  int descriptor_ = socket(AF_INET, SOCK_STREAM, 0);
};

/// Whether `work` returns true in the child of a fork, and does not hang there.
template <typename Work>
bool holds_in_child(Work work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(work() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST_P(Link, ReusesItsSocketUntilThatIsStale) {
  const Client client(options);
  client.execute("SELECT 1");
  const std::map<int, int> first = sockets();
  client.execute("SELECT 2");
  ASSERT_EQ(first.size(), 1U);
  EXPECT_EQ(sockets(), first);

  create_table();
  shutdown(first.begin()->second, SHUT_RDWR);
  Insert insert = client.insert("client_test");
  insert.write(block_of({1}));
  insert.finish();
  EXPECT_EQ(stored(), Numbers{1});
}

TEST_P(Link, ServesMoreThreadsThanItHasConnections) {
  options.max_connections = 3;
  const Client client(options);
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (std::uint64_t thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&client, thread] {
      for (std::uint64_t n = thread * 10; n < thread * 10 + 10; ++n) {
        EXPECT_EQ(numbers_of(client.query("SELECT " + std::to_string(n))), Numbers{n});
      }
    });
  }
  threads.clear();
  EXPECT_LE(sockets().size(), 3U);
}

TEST_P(Link, SaysWhenAnOpenResultHoldsTheLastConnection) {
  options.connect_timeout = 1s;
  const Client client(options);
  const Result open = client.query(endless);
  const Error error = error_from([&] { client.query("SELECT 1"); });
  EXPECT_EQ(error.code(), ErrorCode::timeout);
  EXPECT_NE(error.reason().find("max_connections"), std::string::npos);
}

TEST_P(Link, ServesWaitersInOrder) {
  const Client client(options);
  std::optional<Result> holder = client.query(endless);
  std::vector<std::uint64_t> order;
  std::vector<std::jthread> threads;
  for (std::uint64_t n = 0; n < 6; ++n) {
    threads.emplace_back(
        [&, n] { client.execute("SELECT 1", {.on_start = [&](const QueryInfo&) { order.push_back(n); }}); });
    while (client.counters().waiting <= n) std::this_thread::sleep_for(1ms);
  }
  holder.reset();
  client.execute("SELECT 1", {.on_start = [&](const QueryInfo&) { order.push_back(6); }});
  threads.clear();
  EXPECT_EQ(order, (Numbers{0, 1, 2, 3, 4, 5, 6}));
}

TEST_P(Link, CountsAWaiterThatGivesUp) {
  options.pool_timeout = 50ms;
  const Client client(options);
  const Result open = client.query(endless);
  const Error error = error_from([&] { client.query("SELECT 1"); });
  EXPECT_NE(error.reason().find("pool_timeout"), std::string::npos) << error.what();
  EXPECT_TRUE(error.delivery() == Delivery::unsent && error.transient());
  const PoolCounters now = client.counters();
  EXPECT_EQ((Numbers{now.busy, now.waiting, now.idle, now.opened, now.timed_out}), (Numbers{1, 0, 0, 1, 1}));
}

TEST_P(Link, KeepsOneSocketForManyInserts) {
  create_table();
  const Client client(options);
  client.ping();
  const std::map<int, int> first = sockets();
  for (std::uint64_t n = 0; n < 3; ++n) {
    Insert insert = client.insert("client_test");
    insert.write(block_of({n}));
    insert.finish();
    client.execute("DROP TABLE IF EXISTS absent");
  }
  EXPECT_EQ(sockets(), first);
  EXPECT_EQ(stored(), (Numbers{0, 1, 2}));
}

TEST_P(Link, NeverConvertsRowsToATypeThatHasChanged) {
  if (old()) GTEST_SKIP() << "18.16 cannot be told not to convert";
  create_table("n UInt8");
  const Client client(options);
  const Error error = error_from([&] {
    Insert insert = client.insert("client_test", {}, {.insert_schema = Schema::parse("n UInt64")});
    insert.write(block_of({300}));
    insert.finish();
  });
  EXPECT_EQ(error.code(), tcp() ? ErrorCode::type_mismatch : ErrorCode::server) << error.what();
  EXPECT_EQ(stored(), Numbers{});
}

TEST_P(Link, RetiresAConnectionAtItsLifetime) {
  options.max_lifetime = 1ms;
  const Client client(options);
  client.execute("SELECT sleep(0.01)");
  client.ping();
  EXPECT_EQ(client.counters().opened, 2U);
  EXPECT_EQ(sockets().size(), 1U);
}

TEST_P(Link, TakesHostsInTurnAndAvoidsOneThatFailed) {
  const RefusingPort dead;
  options.endpoints = {server.endpoint, dead.endpoint, {"localhost", server.endpoint.port}};
  options.balance = Balance::round_robin;
  options.max_connections = 2;
  const Client client(options);
  std::string hosts;
  for (int query = 0; query < 7; ++query) hosts += client.execute("SELECT 1").server.endpoint.host.front();
  EXPECT_EQ(hosts, "1l1l1l1");
  EXPECT_EQ(client.counters().failed, 1U);
  EXPECT_EQ(client.counters().opened, 2U);
}

TEST_P(Link, SaysWhatBecameOfAStatement) {
  const auto verdict = [](const Error& error) { return std::pair(error.delivery().value(), error.transient()); };
  const Client client(options);
  EXPECT_EQ(verdict(error_from([&] { client.execute("SELECT * FROM absent"); })), std::pair(Delivery::refused, false));
  const QueryOptions tight{.settings = {{"max_memory_usage", "5000000"}}};
  EXPECT_EQ(verdict(error_from([&] { client.execute("SELECT groupArray(number) FROM numbers(10000000)", tight); })),
            std::pair(Delivery::refused, true));
  EXPECT_EQ(verdict(error_from([&] { client.execute("SELECT 1", {.trace_parent = "x"}); })),
            std::pair(Delivery::unsent, false));

  const Error late = error_from([&] { client.execute(silent, {.query_id = "timed", .timeout = 1s}); });
  EXPECT_EQ(late.code(), ErrorCode::timeout);
  EXPECT_EQ(verdict(late), std::pair(Delivery::unconfirmed, true));
  EXPECT_TRUE(ends_on_server("timed"));

  const RefusingPort dead;
  options.endpoints = {dead.endpoint};
  EXPECT_EQ(verdict(error_from([&] { Client(options).ping(); })), std::pair(Delivery::unsent, true));
}

TEST_P(Link, TellsWhyAServerHungUpAmongExternalTables) {
  options.compression = Compression::none;
  const Client client(options);
  QueryOptions tight{.settings = {{"max_memory_usage", "5000000"}}};
  tight.external_tables["e"] = std::vector(8, block_of(Numbers(1'000'000, 1)));
  for (const bool is_warm : {false, true}) {
    if (is_warm) client.ping();
    EXPECT_EQ(error_from([&] { client.execute("SELECT count() FROM e", tight); }).server_code(), 241);
  }
}

TEST_P(Link, TakesALoginFromHeadersUnlessAQueryHasItsOwn) {
  if (tcp() || old()) GTEST_SKIP() << "it needs HTTP and currentUser()";
  using Headers = std::map<std::string, std::string>;
  for (const Headers& headers : {Headers{{"Authorization", "Basic cmVhZGVyOm9wZW4gc2VzYW1l"}},
                                 Headers{{"X-ClickHouse-User", "reader"}, {"X-ClickHouse-Key", "open sesame"}}}) {
    options.headers = headers;
    const Client client(options);
    EXPECT_EQ(text_of(client.query("SELECT currentUser()")), "reader");
    EXPECT_EQ(text_of(client.query("SELECT currentUser()", {.login = Login{}})), "default");

    const std::string id = "by " + headers.begin()->first;
    const QueryOptions brief{.query_id = id, .timeout = 500ms};
    const auto run = [&] { client.execute("SELECT sum(sleepEachRow(0.00001)) FROM system.numbers", brief); };
    EXPECT_EQ(error_from(run).code(), ErrorCode::timeout);
    options.headers.clear();
    EXPECT_TRUE(ends_on_server(id));
  }
}

TEST_P(Link, SharesNoSocketWithAForkedChild) {
  const Client client(options);
  client.execute("SELECT 1");
  EXPECT_TRUE(
      holds_in_child([&] { return numbers_of(client.query("SELECT 7")) == Numbers{7} && sockets().size() == 2; }));
  EXPECT_EQ(numbers_of(client.query("SELECT 8")), Numbers{8});
  EXPECT_EQ(client.counters().opened, 1U);
}

TEST_P(Link, LetsAForkedChildDropTheParentsQueries) {
  create_table();
  options.max_connections = 2;
  std::optional<Client> client(options);
  std::optional<Result> result = client->query("SELECT number FROM numbers(3000000)");
  std::optional<Insert> insert = client->insert("client_test");
  insert->write(block_of({1}));
  EXPECT_TRUE(holds_in_child([&] {
    const bool refuses = error_from([&] { insert->finish(); }).code() == ErrorCode::invalid_argument;
    const bool has_turns = numbers_of(client->query("SELECT 7")) == Numbers{7};
    result.reset();
    insert.reset();
    client.reset();
    return refuses && has_turns;
  }));
  insert->finish();
  std::size_t rows = 0;
  while (const std::optional<Block> block = result->next()) rows += block->rows();
  EXPECT_EQ(rows, 3'000'000U);
  EXPECT_EQ(stored(), Numbers{1});
}

}  // namespace
}  // namespace colwire::test
