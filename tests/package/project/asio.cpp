// Runs queries and an insert at once, on an Asio that its build configures in an unusual way.

#include <colwire/asio.hpp>
#include <colwire/builder.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>

#include <iostream>
#include <numeric>

namespace {

using boost::asio::awaitable;

awaitable<void> add_up(colwire::Client client, std::string sql, std::uint64_t& total) {
  colwire::PendingResult query = client.start(sql);
  while (const std::optional<colwire::Block> block = co_await colwire::asio::next(query)) {
    for (const std::uint64_t number : block->column(0).values<std::uint64_t>()) total += number;
  }
}

awaitable<void> store_and_add_up(colwire::Client client, std::uint64_t& total) {
  std::vector<std::uint64_t> numbers(2'000'000);
  std::iota(numbers.begin(), numbers.end(), 1);
  colwire::PendingInsert insert = client.start_insert("numbers");
  co_await colwire::asio::ready(insert);
  colwire::BlockBuilder rows(insert.schema());
  rows.column<std::uint64_t>("n").extend(numbers);
  co_await colwire::asio::write(insert, rows.finish());
  co_await colwire::asio::finish(insert);
  co_await add_up(client, "SELECT n FROM numbers", total);
}

void rethrow(const std::exception_ptr& error) {
  if (error) std::rethrow_exception(error);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const colwire::Client client(argv[1]);
  client.execute("CREATE OR REPLACE TABLE numbers (n UInt64) ENGINE = Memory");
  boost::asio::io_context io;
  std::uint64_t slept = 0;
  std::uint64_t stored = 0;
  for (int query = 0; query < 20; ++query)
    co_spawn(io, add_up(client, "SELECT toUInt64(1 + sleep(0.1))", slept), rethrow);
  co_spawn(io, store_and_add_up(client, stored), rethrow);
  io.run();
  std::cout << slept << ' ' << stored << '\n';
}
