// Queries and inserts that an event loop drives.

#include <dlfcn.h>
#include <netdb.h>
#include <poll.h>

#include <atomic>
#include <filesystem>
#include <numeric>

#include "client/link.hpp"

namespace {

std::atomic<bool> is_resolver_stuck = false;
std::atomic<int> slow_lookups = 0;

}  // namespace

// In place of the C library's: "slow.test" is loopback, once the test lets the lookup end.
extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* req, addrinfo** pai) {
  static auto* const real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  if (name == std::string_view("slow.test") && (req->ai_flags & AI_NUMERICHOST) == 0) {
    ++slow_lookups;
    is_resolver_stuck.wait(true);
    name = "127.0.0.1";
  }
  return real(name, service, req, pai);
}

namespace colwire::test {
namespace {

template <typename Pending>
void drive(Pending& pending) {
  while (!pending.ready()) {
    const Wait wait = pending.wait();
    pollfd entry{wait.descriptor, wait.events, 0};
    poll(&entry, 1, wait.milliseconds());
  }
}

/// The first column of each, with one `poll` for all. `meanwhile` is called before each.
template <typename Call>
std::vector<Numbers> drive_all(std::vector<PendingResult>& queries, Call meanwhile) {
  std::vector<Numbers> results(queries.size());
  std::vector<pollfd> entries(queries.size(), {-1, 0, 0});
  std::vector<std::size_t> open(queries.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    int timeout = INT32_MAX;
    std::erase_if(open, [&](std::size_t i) {
      while ((entries[i].revents != 0 || queries[i].wait().milliseconds() == 0) && queries[i].ready()) {
        entries[i].fd = -1;
        const std::optional<Block> block = queries[i].next();
        if (!block) return true;
        for (const std::uint64_t number : block->column(0).values<std::uint64_t>()) results[i].push_back(number);
      }
      const Wait wait = queries[i].wait();
      entries[i] = {wait.descriptor, wait.events, 0};
      timeout = std::min(timeout, wait.milliseconds());
      return false;
    });
    meanwhile();
    if (!open.empty()) poll(entries.data(), entries.size(), timeout);
  }
  return results;
}

std::ptrdiff_t threads_of_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), std::filesystem::directory_iterator());
}

TEST_P(Link, GivesAPendingResultAsABlockingOne) {
  const Client client(options);
  PendingResult query = client.start("SELECT number FROM numbers(10)", {.settings = {{"max_block_size", "4"}}});
  Numbers sizes;
  for (drive(query); const std::optional<Block> block = query.next(); drive(query)) sizes.push_back(block->rows());
  EXPECT_EQ(sizes, (Numbers{4, 4, 2}));
  EXPECT_EQ(query.info().progress.result_rows, 10U);

  query = client.start("SELECT number AS n FROM numbers(3) WHERE n > 9");
  drive(query);
  EXPECT_EQ(query.schema(), Schema::parse("n UInt64"));
  EXPECT_FALSE(query.next());

  EXPECT_EQ(client.start("SELECT 7").next().value().rows(), 1U) << "it waits if it is not ready";
}

TEST_P(Link, ThrowsAPendingQuerysErrorAgainAndAgain) {
  PendingResult query = Client(options).start("SELECT * FROM absent");
  EXPECT_EQ(error_from([&] { drive(query); }).server_code(), 60);
  EXPECT_EQ(error_from([&] { query.ready(); }).server_code(), 60);
  EXPECT_EQ(error_from([&] { query.next(); }).server_code(), 60);
}

TEST_P(Link, InsertsMoreThanTheSocketHoldsFromALoop) {
  create_table();
  options.compression = Compression::none;
  Numbers numbers(2'000'000);
  std::iota(numbers.begin(), numbers.end(), 1);
  const Client client(options);
  PendingInsert insert = client.start_insert("client_test");
  drive(insert);
  EXPECT_EQ(insert.schema(), Schema::parse("n UInt64"));
  for (const Numbers& rows : {numbers, Numbers{}, Numbers{5}}) {
    insert.write(block_of(rows));
    drive(insert);
  }
  insert.end_rows();
  drive(insert);
  EXPECT_EQ(client.counters().busy, 0U);
  insert.finish();
  EXPECT_EQ(numbers_of(client.query("SELECT sum(n) FROM client_test")), Numbers{2'000'001'000'005});
}

TEST_P(Link, NeverTakesARefusedPendingInsertForFinished) {
  create_table("n UInt64, m UInt8 MATERIALIZED throwIf(n = 13)");
  PendingInsert insert = Client(options).start_insert("client_test");
  const auto send = [&] {
    insert.write(block_of({13}));
    insert.end_rows();
    drive(insert);
  };
  EXPECT_EQ(error_from(send).server_code(), 395);
  EXPECT_EQ(error_from([&] { insert.finish(); }).server_code(), 395);
}

TEST_P(Link, StopsADroppedPendingQueryInTheBackground) {
  for (const Client& client : both_clients()) {
    {
      PendingResult query = client.start(endless, {.query_id = "dropped"});
      drive(query);
      PendingResult waiting = client.start("SELECT 1");
      EXPECT_FALSE(waiting.ready());
    }
    EXPECT_EQ(numbers_of(client.query("SELECT 7")), Numbers{7});
    EXPECT_TRUE(ends_on_server("dropped"));
  }
}

TEST_P(Link, RunsManyQueriesAtOnceOnOneThread) {
  constexpr std::uint64_t count = 50;
  options.max_connections = count;
  const Client client(options);
  const std::ptrdiff_t threads = threads_of_process();
  std::vector<PendingResult> queries;
  queries.reserve(count + 10);
  for (std::uint64_t n = 0; n < count + 10; ++n) {
    queries.push_back(client.start("SELECT toUInt64(sleep(0.3) + " + std::to_string(n) + ")"));
  }
  EXPECT_EQ(client.counters().busy, count);
  const std::vector<Numbers> results = drive_all(queries, [&] { ASSERT_LE(threads_of_process(), threads); });
  for (std::uint64_t n = 0; n < results.size(); ++n) EXPECT_EQ(results[n], Numbers{n});
}

TEST_P(Link, WaitsForNoNameLookupLongerThanItIsTold) {
  is_resolver_stuck = true;
  slow_lookups = 0;
  options.endpoints.front().host = "slow.test";
  options.max_connections = 4;
  const Client client(options);
  std::vector<PendingResult> queries;
  queries.push_back(client.start("SELECT toUInt64(1)"));
  queries.push_back(client.start("SELECT toUInt64(2)"));
  EXPECT_FALSE(client.start("SELECT 3").ready());

  std::stop_source stop;
  const QueryOptions stopped{.on_wait = [&, calls = 0]() mutable { ++calls == 2 && stop.request_stop(); },
                             .stop = stop.get_token()};
  EXPECT_EQ(error_from([&] { client.ping(stopped); }).code(), ErrorCode::cancelled);
  options.connect_timeout = 50ms;
  const Error error = error_from([&] { Client(options).ping(); });
  EXPECT_TRUE(error.reason().starts_with("cannot resolve the host within connect_timeout")) << error.what();

  is_resolver_stuck = false;
  is_resolver_stuck.notify_all();
  EXPECT_EQ(drive_all(queries, [] {}), (std::vector<Numbers>{{1}, {2}}));
  EXPECT_EQ(slow_lookups, 1);
}

}  // namespace
}  // namespace colwire::test
