// A service that inserts events. Each line of standard input is `SERVICE<tab>JSON`.
//
//     ingest clickhouse://localhost events < lines
//
// The table needs the columns `time DateTime64(3)`, `service` of any string type, and `payload JSON`.

#include <colwire/inserter.hpp>

#include <chrono>
#include <iostream>
#include <string>

struct Event {
  std::chrono::sys_time<std::chrono::milliseconds> time;
  std::string_view service;
  std::string_view payload;
};
COLWIRE_FIELDS(Event, time, service, payload);

Event parse(std::string_view line) {
  const std::size_t tab = line.find('\t');
  if (tab == line.npos) throw colwire::Error(colwire::ErrorCode::corrupt, "expected a tab after the service");
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  return {now, line.substr(0, tab), line.substr(tab + 1)};
}

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: ingest URL TABLE");
  colwire::Inserter<Event> events(colwire::Client(argv[1]), argv[2], {.max_rows = 10'000});
  std::string line;
  for (std::size_t number = 1; std::getline(std::cin, line); ++number) {
    try {
      events.write(parse(line));
    } catch (const colwire::Error& error) {
      if (error.delivery()) throw;  // Not this row's fault: a batch has failed.
      std::cerr << "skipped " << error.within({.line = number}).what() << '\n';
    }
  }
  events.finish();
  std::cout << events.counters().confirmed_rows << " rows in " << events.counters().batches << " batches\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
