// The command between Native and Parquet, on two threads.

#include <fmt/core.h>

#include <colwire/formats.hpp>

#include "checksum.hpp"
#include "peak_memory.hpp"
#include "peers.hpp"
#include "row.hpp"
#include "streams.hpp"

namespace colwire::bench {
namespace {

/// The checksum of a Parquet file of the dataset, in the dataset's types.
void require_dataset_in(const std::filesystem::path& file, const Dataset& data) {
  data.require_checksum(consume(formats::open(file, {.structure = data.schema()})));
}

Result write_parquet(const Dataset& data) {
  const auto convert = [&](const std::filesystem::path& to) {
    run_program({COLWIRE_COMMAND, "convert", data.native.whole, to, "--format", "Parquet", "--threads", "2"});
  };
  const std::filesystem::path kept = COLWIRE_BENCH_OUTPUT "/written.parquet";
  convert(kept);
  require_dataset_in(kept, data);
  const std::uintmax_t size = file_size(kept);
  const std::uintmax_t limit = file_size(data.in_format("Parquet").whole);
  remove(kept);
  fmt::print(stderr, "  {} bytes, and {} from ClickHouse\n", size, limit);
  if (size > limit) throw std::runtime_error("colwire's Parquet file is larger than ClickHouse's");
  const auto discard = [&] { convert("/dev/null"); };
  return measure({data.bytes.size(),
                  {timing("colwire", discard, Origin::file)},
                  file_to_file_peers(data, data.native, "Native", "/dev/null", "Parquet")});
}

/// Both sides read the file that ClickHouse wrote, and are told the types.
Result read_parquet(const Dataset& data) {
  const Files files = data.in_format("Parquet");
  require_dataset_in(files.whole, data);
  const auto convert = [&] {
    run_program({COLWIRE_COMMAND, "convert", files.whole, "/dev/null", "--structure", data.schema().to_string(),
                 "--format", "Native", "--threads", "2"});
  };
  return measure({data.bytes.size(),
                  {timing("colwire", convert, Origin::file)},
                  file_to_file_peers(data, files, "Parquet", "/dev/null", "Native")});
}

Result parquet_memory(const Dataset& data) {
  const auto peak = [&](int repeats) { return peak_memory_of(data.native.whole, "Parquet", data.schema(), repeats); };
  return {Quantity::memory, 0, {{.name = "colwire", .cost = peak(20)}}, {{.name = "a tenth", .cost = peak(2)}}};
}

}  // namespace

void add_parquet_rows(Rows& rows) {
  rows.push_back(
      {"parquet/out", "Native to Parquet, two threads, `logs`", 1.3, [] { return write_parquet(load("logs")); }});
  rows.push_back(
      {"parquet/in", "Parquet to Native, two threads, `logs`", 1, [] { return read_parquet(load("logs")); }});
  rows.push_back({"growth/memory/Parquet", "10x the rows to Parquet and back, peak memory", 1.2,
                  [] { return parquet_memory(load("logs")); }});
}

}  // namespace colwire::bench
