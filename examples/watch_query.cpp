// Prints a query's rows as JSON lines and its progress on standard error, and cancels it after a time.
//
//     watch_query clickhouse://localhost 'SELECT * FROM logs' 30

#include <colwire/client.hpp>
#include <colwire/formats.hpp>

#include <chrono>
#include <condition_variable>
#include <iostream>
#include <mutex>
#include <thread>

namespace cw = colwire;

namespace {

/// Asks `query` to stop after `limit`, unless the thread is destroyed first.
std::jthread stop_after(std::chrono::duration<double> limit, std::stop_source& query) {
  return std::jthread([limit, &query](const std::stop_token& dismissed) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, dismissed, limit, [] { return false; });
    query.request_stop();
  });
}

void show(const cw::Progress& progress) {
  std::cerr << "read " << progress.read_rows << " of about " << progress.total_rows_to_read << " rows\n";
}

void print_rows(cw::Result& result) {
  cw::Writer out = cw::formats::create(
      "-", result.schema(), {.format = cw::formats::Format::parse("JSONEachRow"), .timezone = result.info().timezone});
  while (const std::optional<cw::Block> block = result.next()) out.write(*block);
  out.finish();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: watch_query URL SQL SECONDS");
  std::stop_source stop;
  const std::jthread timer = stop_after(std::chrono::duration<double>(std::stod(argv[3])), stop);
  try {
    cw::Result result = cw::Client(argv[1]).query(argv[2], {.on_progress = show, .stop = stop.get_token()});
    print_rows(result);
    std::cerr << "done: " << result.info().progress.result_rows << " rows\n";
  } catch (const cw::Error& error) {
    if (error.code() != cw::ErrorCode::cancelled) throw;
    std::cerr << "cancelled, on the server too\n";
    return 3;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
