// Asks the server at a URL for a sum.

#include <colwire/client.hpp>

#include <cstdio>

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  colwire::Result result = colwire::Client(argv[1]).query("SELECT toInt32(40 + 2) AS sum");
  while (auto block = result.next()) std::printf("%d\n", block->column("sum").values<std::int32_t>()[0]);
} catch (const colwire::Error& error) {
  std::puts(error.what());
  return 1;
}
