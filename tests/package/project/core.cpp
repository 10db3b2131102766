// Prints how many rows a Native file has.

#include <colwire/colwire.hpp>

#include <cstdio>

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  colwire::Reader reader = colwire::open(argv[1]);
  std::size_t rows = 0;
  while (auto block = reader.next()) rows += block->rows();
  std::printf("%zu rows\n", rows);
} catch (const colwire::Error& error) {
  std::puts(error.what());
  return 1;
}
