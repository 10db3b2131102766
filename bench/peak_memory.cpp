#include "peak_memory.hpp"

#include <fmt/core.h>

#include <fstream>
#include <iostream>

#include "driver.hpp"
#include "streams.hpp"
#include "text.hpp"

namespace colwire::bench {
namespace {

double peak_resident_bytes() {
  constexpr std::string_view key = "VmHWM:";
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return std::stod(line.substr(key.size())) * 1024;
  }
  throw std::runtime_error("/proc/self/status does not give the peak memory");
}

}  // namespace

Result compare_peak_memory(const std::filesystem::path& file) {
  Driver process({"/proc/self/exe", std::string(peak_memory_flag), file});
  process.ask("");  // Replying takes memory too, which would otherwise count as growth.
  const double first = process.ask("stream").cost;
  double tenth = first;
  for (int round = 2; round <= 10; ++round) tenth = process.ask("stream").cost;
  return {Quantity::memory, 0, {{.name = "colwire", .cost = tenth}}, {{.name = "a tenth", .cost = first}}};
}

void serve_peak_memory(const std::filesystem::path& file) {
  Decoder decoder;
  Encoder encoder;
  CopyingSink sink;
  Writer writer = formats::create(file_sink("/dev/null"), open(file).schema(), text_options("JSONEachRow"));
  const auto stream = [&] {
    const auto source = file_source(file);
    for (std::string_view chunk = source->read(); !chunk.empty(); chunk = source->read()) {
      decoder.feed(chunk);
      while (const std::optional<Block> block = decoder.next()) {
        encoder.encode(*block, sink);
        writer.write(*block);
      }
    }
  };
  for (std::string request; std::getline(std::cin, request);) {
    if (request == "stream") stream();
    fmt::print("{} 0\n", peak_resident_bytes());
    std::fflush(stdout);
  }
}

}  // namespace colwire::bench
