// usage: with_kinds REVISION COLUMN=KIND[+KIND]... < IN > OUT
// Rewrites Native with sparse, replicated or detached columns, which the command cannot be told to do.

#include <colwire/io.hpp>

#include <iostream>
#include <string>
#include <vector>

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  colwire::EncodeOptions options{.revision = std::stoull(arguments.at(0))};
  for (const std::string& argument : std::span(arguments).subspan(1)) {
    const std::size_t sign = argument.find('=');
    const auto has = [&](const char* kind) { return argument.find(kind, sign) != std::string::npos; };
    options.kinds[argument.substr(0, sign)] = {has("sparse"), has("replicated"), has("detached")};
  }

  colwire::Reader reader = colwire::open("-");
  colwire::Writer writer = colwire::create("-", reader.schema(), options);
  while (const auto block = reader.next()) writer.write(*block);
  writer.finish();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
