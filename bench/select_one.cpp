// A `Driver` that answers each URL with its CPU time for a SELECT 1. It uses only what 0.1.0 has, so that it can be
// built with that release too.

#include <colwire/client.hpp>

#include <ctime>
#include <iostream>

int main() {
  constexpr int queries = 300;
  for (std::string url; std::getline(std::cin, url);) {
    const colwire::Client client(url);
    client.execute("SELECT 1");
    std::uint64_t sum = 0;
    const std::clock_t start = std::clock();
    for (int query = 0; query < queries; ++query) {
      colwire::Result result = client.query("SELECT 1");
      while (const auto block = result.next()) sum += block->column(0).values<std::uint8_t>()[0];
    }
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    std::cout << seconds / queries << ' ' << sum / queries << std::endl;
  }
}
