// Prints a file of any format as JSONEachRow.

#include <colwire/formats.hpp>

#include <cstdio>

int main(int argc, char** argv) try {
  namespace formats = colwire::formats;
  if (argc != 2) return 2;
  colwire::Reader reader = formats::open(argv[1]);
  colwire::Writer writer = formats::create("-", reader.schema(), {.format = formats::Format::parse("JSONEachRow")});
  while (auto block = reader.next()) writer.write(*block);
  writer.finish();
} catch (const colwire::Error& error) {
  std::puts(error.what());
  return 1;
}
