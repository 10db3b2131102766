// For tests/e2e/test_retries.py: `producers URL TABLE ROWS [accept]` inserts the numbers below ROWS from four threads,
// one of which writes blocks. It prints its counters, and the rows that it got back with each `Delivery`.

#include <colwire/inserter.hpp>

#include <iostream>
#include <thread>

namespace {

struct Row {
  std::uint64_t n;
  std::string text;
};
COLWIRE_FIELDS(Row, n, text);

constexpr std::uint64_t threads = 4;

void produce(colwire::Inserter<Row>& inserter, std::uint64_t first, std::uint64_t end) try {
  colwire::StructBuilder<Row> block(inserter.schema());
  for (std::uint64_t n = first; n < end; n += threads) {
    const Row row{n, std::to_string(n)};
    first == 0 ? block.append(row) : inserter.write(row);
    if (block.rows() == 1000) inserter.write(block.finish());
  }
  inserter.write(block.finish());
} catch (const colwire::Error&) {
  // `finish` throws it again.
}

}  // namespace

int main(int argc, char** argv) try {
  colwire::Inserter<Row> inserter(
      colwire::Client(argv[1]), argv[2],
      {.max_rows = 50'000, .retries = 30, .accept_duplicates = argc > 4, .max_held_bytes = 8 << 20});
  {
    std::vector<std::jthread> producers;
    producers.reserve(threads);
    for (std::uint64_t first = 0; first < threads; ++first)
      producers.emplace_back(produce, std::ref(inserter), first, std::stoull(argv[3]));
  }
  int status = 0;
  try {
    inserter.finish();
  } catch (const colwire::Error& error) {
    std::cerr << error.what() << '\n';
    status = 1;
  }
  const colwire::InserterCounters counters = inserter.counters();
  std::array<std::uint64_t, 3> unstored{};
  for (const auto& [block, delivery] : inserter.take_unstored())
    unstored.at(static_cast<std::size_t>(delivery)) += block.rows();
  std::cout << counters.accepted_rows << ' ' << counters.confirmed_rows << ' ' << counters.retries << ' ' << unstored[0]
            << ' ' << unstored[1] << ' ' << unstored[2] << '\n';
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
