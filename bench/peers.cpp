#include "peers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "checksum.hpp"
#include "clickhouse.hpp"
#include "driver.hpp"
#include "streams.hpp"
#include "types/type_name.hpp"

namespace colwire::bench {
namespace {

Driver& ch_go() {
  static Driver driver({COLWIRE_BENCH_SOURCE "/chgo/run"});
  return driver;
}

Driver& clickhouse_connect() {
  static Driver driver({COLWIRE_BENCH_SOURCE "/../tools/python", COLWIRE_BENCH_SOURCE "/connect_driver.py"});
  return driver;
}

Driver& dataframe_readers() {
  static Driver driver({COLWIRE_BENCH_SOURCE "/../tools/python", COLWIRE_BENCH_SOURCE "/readers_driver.py"});
  return driver;
}

std::string threads_sql(unsigned threads) {
  return fmt::format(
      "max_threads = {0}, max_parsing_threads = {0}, input_format_parallel_parsing = {1:d}, "
      "output_format_parallel_formatting = {1:d}",
      threads, threads > 1);
}

Side driver_side(std::string name, Driver& driver, const Dataset& data, const std::string& operation,
                 const std::string& variant, const std::string& place) {
  std::string request = fmt::format("{}\t{}\t{}", operation, variant, place);
  for (const Field& field : data.schema()) request += fmt::format("\t{}\t{}", field.name, field.type.name());
  const bool parses = operation == "parse";
  return {std::move(name),
          [&driver, &data, request, parses] {
            const Driver::Reply reply = driver.ask(request);
            parses ? data.require_row_count(reply.checksum) : data.require_checksum(reply.checksum);
            return reply.cost;
          },
          parses ? Origin::file : Origin::memory};
}

/// The time of `whole` less that of the same query on one row, which takes out HTTP, parsing and planning.
/// If the query has an answer, it is the checksum.
Side clickhouse_side(const std::string& how, const Dataset& data, const std::string& whole, const std::string& one_row,
                     Origin origin, bool has_checksum = false) {
  const auto pass = [=, &data] {
    const auto fixed_cost = [&] { return timed([&] { ask_clickhouse(one_row); }); };
    // The least of several, or one slow answer here would pass for a fast read.
    const double overhead = std::min({fixed_cost(), fixed_cost(), fixed_cost()});
    std::string answer;
    const double seconds = timed([&] { answer = ask_clickhouse(whole); });
    if (has_checksum) data.require_checksum(std::stoull(answer));
    return seconds - overhead;
  };
  return {"ClickHouse" + how, pass, origin};
}

std::string discarding_sql(const std::string& format, const std::string& source) {
  return fmt::format("INSERT INTO FUNCTION file('/dev/null', {}) SELECT * FROM {}", format, source);
}

/// What goes to /dev/null cannot be checked, so the same rows are fetched once.
void require_rows(const Dataset& data, const std::string& source) {
  const std::string bytes = ask_clickhouse(fmt::format("SELECT * FROM {} FORMAT Native", source));
  data.require_checksum(consume(open(memory_source(bytes))));
}

/// What follows `prefix` in a file, up to the end of its word.
std::string pinned_version(const char* file, std::string_view prefix) {
  const std::string text = read_file(file);
  const std::size_t start = text.find(prefix) + prefix.size();
  return text.substr(start, text.find_first_of(" \n", start) - start);
}

}  // namespace

bool peers_wanted() {
  const char* const variable = std::getenv("BENCHMARK_PEERS");
  if (variable == nullptr) return true;
  if (std::string_view(variable) == "none") return false;
  throw std::runtime_error(fmt::format("expected BENCHMARK_PEERS to be none or unset, found \"{}\"", variable));
}

std::string describe_peers() {
  if (!peers_wanted()) return "No peers were run.";
  const auto pinned = [](std::string_view name) {
    return pinned_version(COLWIRE_BENCH_SOURCE "/../tools/requirements.txt", fmt::format("{}==", name));
  };
  return fmt::format(
      "The peers are ClickHouse {}, ch-go {}, clickhouse-connect {} with its Rust core, pyarrow {}, polars {} and "
      "DuckDB {}.",
      ask_clickhouse("SELECT version() FORMAT RawBLOB"),
      pinned_version(COLWIRE_BENCH_SOURCE "/chgo/go.mod", "/ch-go v"), pinned("clickhouse-connect[rust]"),
      pinned("pyarrow"), pinned("polars"), pinned("duckdb"));
}

std::vector<Side> decoding_peers(const Dataset& data) {
  if (!peers_wanted()) return {};
  const auto clickhouse = [&](const std::string& method) {
    const auto query = [&](const std::filesystem::path& file) {
      return fmt::format("SELECT {} FROM {} SETTINGS storage_file_read_method = '{}'",
                         checksum_sql(data.blocks.front()), data.file_sql(file), method);
    };
    return clickhouse_side(", " + method, data, query(data.native.whole), query(data.native.one_row), Origin::file,
                           true);
  };
  const auto connect = [&](const std::string& variant) {
    return driver_side("clickhouse-connect, " + variant, clickhouse_connect(), data, "decode", variant,
                       data.native.whole);
  };
  return {clickhouse("pread"), clickhouse("mmap"), driver_side("ch-go", ch_go(), data, "decode", "", data.native.whole),
          connect("BlockDecoder"), connect("decode_native")};
}

std::vector<Side> discarding_peers(const Dataset& data, const std::string& format, unsigned threads) {
  if (!peers_wanted()) return {};
  const Files files = data.in_format(format);
  const auto clickhouse = [&](const std::string& method) {
    const auto query = [&](const std::filesystem::path& file) {
      return fmt::format("SELECT * FROM {} SETTINGS storage_file_read_method = '{}', {} FORMAT Null",
                         data.file_sql(file, format), method, threads_sql(threads));
    };
    return clickhouse_side(", " + method, data, query(files.whole), query(files.one_row), Origin::file);
  };
  return {clickhouse("pread"), clickhouse("mmap")};
}

std::vector<Side> parsing_peers(const Dataset& data, const std::string& format) {
  if (!peers_wanted()) return {};
  std::vector<Side> sides = discarding_peers(data, format, 2);
  for (const std::string reader : {"pyarrow", "polars", "DuckDB"}) {
    sides.push_back(driver_side(reader, dataframe_readers(), data, "parse", reader, data.in_format(format).whole));
  }
  return sides;
}

std::vector<Side> file_to_file_peers(const Dataset& data, const Files& from, const std::string& from_format,
                                     const std::filesystem::path& to, const std::string& to_format) {
  if (!peers_wanted()) return {};
  const auto query = [&](const std::filesystem::path& file) {
    return fmt::format(
        "INSERT INTO FUNCTION file({}, {}) SELECT * FROM {} SETTINGS engine_file_truncate_on_insert = 1, {}",
        quote_text(to.string()), to_format, data.file_sql(file, from_format), threads_sql(2));
  };
  return {clickhouse_side("", data, query(from.whole), query(from.one_row), Origin::file)};
}

std::vector<Side> encoding_peers(const Dataset& data) {
  if (!peers_wanted()) return {};
  fill_tables(data);
  require_rows(data, "colwire_bench");
  const auto go = [&](const std::string& variant) {
    return driver_side("ch-go, " + variant, ch_go(), data, "encode", variant, data.native.whole);
  };
  return {clickhouse_side("", data, discarding_sql("Native", "colwire_bench"),
                          discarding_sql("Native", "colwire_bench_row"), Origin::memory),
          go("WriteBlock"), go("EncodeRawBlock"),
          driver_side("clickhouse-connect", clickhouse_connect(), data, "encode", "", data.native.whole)};
}

std::vector<Side> converting_peers(const Dataset& data, const std::string& from, const std::string& to) {
  if (!peers_wanted()) return {};
  const Files files = data.in_format(from);
  if (to == "Native") require_rows(data, data.file_sql(files.whole, from));
  const auto clickhouse = [&](const std::string& method) {
    const auto query = [&](const std::filesystem::path& file) {
      return discarding_sql(
          to, fmt::format("{} SETTINGS storage_file_read_method = '{}'", data.file_sql(file, from), method));
    };
    return clickhouse_side(", " + method, data, query(files.whole), query(files.one_row), Origin::file);
  };
  return {clickhouse("pread"), clickhouse("mmap")};
}

std::vector<Side> selecting_peers(const Dataset& data, const std::string& compression) {
  if (!peers_wanted()) return {};
  return {driver_side("ch-go", ch_go(), data, "select", compression, tcp_address())};
}

void fill_tables(const Dataset& data) {
  const auto fill = [&](std::string_view table, const std::filesystem::path& file) {
    ask_clickhouse(fmt::format("DROP TABLE IF EXISTS {} SYNC", table));
    ask_clickhouse(fmt::format("CREATE TABLE {} ENGINE = Memory AS SELECT * FROM {}", table, data.file_sql(file)));
  };
  fill("colwire_bench", data.native.whole);
  fill("colwire_bench_row", data.native.one_row);
}

}  // namespace colwire::bench
