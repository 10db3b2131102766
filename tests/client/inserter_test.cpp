// Batching and failing. tests/e2e/test_retries.py breaks links and servers.

#include <colwire/inserter.hpp>

#include <numeric>

#include "client/link.hpp"

namespace colwire::test {
namespace {

struct Number {
  std::uint64_t n;
};
COLWIRE_FIELDS(Number, n);

Numbers up_to(std::uint64_t count) {
  Numbers all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST_P(Link, AnInserterTakesStructsAndBlocksFromManyThreads) {
  create_table("n UInt64, next UInt64 DEFAULT n + 1");
  Inserter<Number> inserter(Client(options), "client_test", {.max_rows = 300, .period = 1h});
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (std::uint64_t first = 0; first < 4000; first += 1000) {
      threads.emplace_back([&inserter, first] {
        for (std::uint64_t n = first; n < first + 1000; n += 4) {
          inserter.write(Number{n});
          inserter.write(block_of({n + 1, n + 2, n + 3}));
        }
      });
    }
  }
  inserter.finish();
  EXPECT_EQ(stored(), up_to(4000));
  EXPECT_EQ(numbers_of(Client(options).query("SELECT count() FROM client_test WHERE next = n + 1")), Numbers{4000});
  const InserterCounters now = inserter.counters();
  EXPECT_EQ((Numbers{now.accepted_rows, now.confirmed_rows, now.batches, now.retries, now.held_bytes}),
            (Numbers{4000, 4000, 14, 0, 0}));
  EXPECT_EQ(error_from([&] { inserter.write(Number{1}); }).code(), ErrorCode::invalid_argument);
}

TEST_P(Link, AnInserterEndsABatchByTimeBytesFlushOrItsEnd) {
  create_table();
  const Client client(options);
  {
    Inserter<Number> timed(client, "client_test", {.period = 10ms});
    timed.write(Number{0});
    while (timed.counters().confirmed_rows == 0) std::this_thread::sleep_for(1ms);
  }
  {
    Inserter<Number> sized(client, "client_test", {.max_bytes = 80, .period = 1h});
    for (std::uint64_t n = 1; n < 26; ++n) sized.write(Number{n});
    sized.flush();
    EXPECT_EQ(sized.counters().batches, 3U);
    EXPECT_EQ(stored(), up_to(26));
    sized.write(Number{26});
  }
  EXPECT_EQ(stored(), up_to(27));
}

TEST_P(Link, AnInserterRefusesABadRowAlone) {
  create_table("n UInt8");
  Inserter<Number> inserter(Client(options), "client_test");
  inserter.write(Number{1});
  const Error error = error_from([&] { inserter.write(Number{300}); });
  EXPECT_TRUE(error.code() == ErrorCode::type_mismatch && !error.delivery()) << error.what();
  EXPECT_EQ(error_from([&] { inserter.write(block_of({2, 300})); }).code(), ErrorCode::type_mismatch);
  inserter.write(Number{3});
  inserter.finish();
  EXPECT_EQ(stored(), (Numbers{1, 3}));
}

TEST_P(Link, AnInserterHoldsProducersBackAtItsMemory) {
  create_table();
  const Client client(options);
  Inserter<Number> inserter(client, "client_test", {.period = 1h, .max_held_bytes = 800});
  std::optional<Result> holder = client.query(endless);  // It has the only connection.
  std::jthread producer([&] {
    for (std::uint64_t n = 0; n < 300; ++n) inserter.write(Number{n});
  });
  while (inserter.counters().held_bytes < 800) std::this_thread::sleep_for(1ms);
  std::this_thread::sleep_for(50ms);
  EXPECT_EQ(inserter.counters().accepted_rows, 100U);
  holder.reset();
  producer.join();
  inserter.finish();
  EXPECT_EQ(stored(), up_to(300));
}

TEST_P(Link, AnInserterTakesTheLargestSizesForNoBound) {
  create_table();
  Inserter<Block> inserter(Client(options), "client_test",
                           {.max_rows = SIZE_MAX, .max_bytes = SIZE_MAX, .period = 1h, .max_held_bytes = SIZE_MAX});
  inserter.write(block_of(up_to(25)));
  inserter.finish();
  EXPECT_EQ(inserter.counters().batches, 1U);
  EXPECT_EQ(stored(), up_to(25));
}

TEST_P(Link, AFailedInserterHandsBackWhatItHasNotStored) {
  create_table("n UInt64, m UInt8 MATERIALIZED throwIf(n = 13)");
  Inserter<Block> inserter(Client(options), "client_test", {.max_rows = 10, .period = 1h});
  inserter.write(block_of(up_to(25)));
  EXPECT_EQ(error_from([&] { inserter.finish(); }).server_code(), 395);
  EXPECT_EQ(error_from([&] { inserter.write(block_of({1})); }).delivery(), Delivery::refused);
  EXPECT_EQ(inserter.counters().confirmed_rows, 10U);
  EXPECT_EQ(inserter.counters().retries, 0U);

  Numbers all = stored();
  std::vector<Delivery> deliveries;
  for (const auto& [block, delivery] : inserter.take_unstored()) {
    for (const std::uint64_t n : block.column("n").values<std::uint64_t>()) all.push_back(n);
    deliveries.push_back(delivery);
  }
  EXPECT_EQ(all, up_to(25));
  EXPECT_EQ(deliveries, (std::vector{Delivery::refused, Delivery::unsent}));
  EXPECT_TRUE(inserter.take_unstored().empty());
}

TEST_P(Link, AnInserterStoresEqualBatchesAndTakesNoToken) {
  if (old()) GTEST_SKIP() << "18.16 deduplicates only replicated tables";
  const Client client(options);
  client.execute(
      "CREATE OR REPLACE TABLE client_test (n UInt64) ENGINE = MergeTree ORDER BY n SETTINGS "
      "non_replicated_deduplication_window = 9");
  for (int run = 0; run < 2; ++run) {
    Inserter<Number> inserter(client, "client_test", {.max_rows = 1});
    for (int row = 0; row < 2; ++row) inserter.write(Number{7});
    inserter.finish();
  }
  EXPECT_EQ(stored(), Numbers(4, 7));
  const InserterOptions with_token{.query = {.settings = {{"insert_deduplication_token", "a"}}}};
  EXPECT_EQ(error_from([&] { Inserter<Number>(client, "client_test", with_token); }).code(),
            ErrorCode::invalid_argument);
}

}  // namespace
}  // namespace colwire::test
