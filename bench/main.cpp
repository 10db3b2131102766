#include <fmt/core.h>
#include <regex.h>

#include <cstdlib>
#include <exception>

#include "peak_memory.hpp"
#include "peers.hpp"
#include "report.hpp"
#include "streams.hpp"

namespace colwire::bench {
namespace {

Rows all_rows() {
  Rows rows;
  add_native_rows(rows);
  add_text_rows(rows);
  add_stream_rows(rows);
  add_parquet_rows(rows);
  add_client_rows(rows);
  add_waiting_rows(rows);
  add_struct_rows(rows);
  add_thread_rows(rows);
  add_growth_rows(rows);
  return rows;
}

Rows matching(Rows rows, const char* filter) {
  std::string ids;
  for (const Row& row : rows) ids += "\n  " + row.id;
  regex_t pattern;
  if (::regcomp(&pattern, filter, REG_EXTENDED | REG_NOSUB) != 0)
    throw std::runtime_error(fmt::format("BENCHMARK_FILTER is no regular expression: {}", filter));
  std::erase_if(rows, [&](const Row& row) { return ::regexec(&pattern, row.id.c_str(), 0, nullptr, 0) != 0; });
  ::regfree(&pattern);
  if (rows.empty()) throw std::runtime_error("BENCHMARK_FILTER matches none of the rows:" + ids);
  return rows;
}

void save(const char* path, const std::string& text) {
  const auto sink = file_sink(path);
  sink->write(text);
  sink->finish();
}

void run_rows() {
  const char* const filter = std::getenv("BENCHMARK_FILTER");
  std::vector<Measured> all;
  for (const Row& row : filter != nullptr ? matching(all_rows(), filter) : all_rows()) {
    fmt::print(stderr, "{}\n", row.id);
    all.push_back({row, row.run()});
    fmt::print(stderr, "{}", describe(all.back()));
  }
  const std::string text = report(all);
  fmt::print("\n{}", text);
  if (filter != nullptr || !peers_wanted()) return;  // A part of a run must not pass for the whole.
  save(COLWIRE_BENCH_OUTPUT "/report.md", text);
  save(COLWIRE_BENCH_OUTPUT "/performance.svg", chart(all));
}

}  // namespace
}  // namespace colwire::bench

int main(int argc, char** argv) try {
  if (argc == 3 && argv[1] == colwire::bench::peak_memory_flag) {
    colwire::bench::serve_peak_memory(argv[2]);
  } else if (argc == 1) {
    colwire::bench::run_rows();
  } else {
    throw std::runtime_error("expected no arguments: set BENCHMARK_FILTER, BENCHMARK_PEERS or COLWIRE_BENCH_DATA");
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
