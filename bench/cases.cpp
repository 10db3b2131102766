// What is measured, and what is compared with what. README.md gives the reasons.

#include "cases.hpp"

#include <colwire/io.hpp>

#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <system_error>

#include "checksum.hpp"
#include "clickhouse.hpp"

namespace colwire::bench {
namespace {

template <typename Work>
double timed(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Copies all that it gets into one reused MiB, so an encoder cannot gain by merely pointing at its columns.
class CopyingSink final : public Sink {
 public:
  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::size_t size = std::min(bytes.size(), ring_.size() - used_);
      std::memcpy(ring_.data() + used_, bytes.data(), size);
      benchmark::DoNotOptimize(ring_.data());
      benchmark::ClobberMemory();
      used_ = (used_ + size) % ring_.size();
      bytes.remove_prefix(size);
    }
  }

 private:
  std::vector<char> ring_ = std::vector<char>(std::size_t{1} << 20);
  std::size_t used_ = 0;
};

std::uint64_t consume(Reader reader) {
  std::uint64_t sum = 0;
  while (const std::optional<Block> block = reader.next()) sum += checksum(*block);
  return sum;
}

double copy(const Dataset& data) {
  CopyingSink sink;
  return timed([&] { sink.write(data.bytes); });
}

double decode(const Dataset& data) {
  return timed([&] {
    for (Reader reader = open(memory_source(data.bytes)); reader.next();) {
    }
  });
}

double consume_memory(const Dataset& data) {
  return timed([&] { require_checksum(data, consume(open(memory_source(data.bytes)))); });
}

double consume_file(const Dataset& data) {
  return timed([&] { require_checksum(data, consume(open(data.file))); });
}

double consume_mapped(const Dataset& data) {
  return timed([&] {
    const std::size_t size = data.bytes.size();
    const int file = ::open(data.file.c_str(), O_RDONLY | O_CLOEXEC);
    void* const bytes = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED) throw std::system_error(errno, std::generic_category(), data.file);
    require_checksum(data, consume(open(memory_source({static_cast<const char*>(bytes), size}))));
    ::munmap(bytes, size);
    ::close(file);
  });
}

double encode(const Dataset& data) {
  const auto encode_to = [&](Sink& sink) {
    Encoder encoder;
    for (const Block& block : data.blocks) encoder.encode(block, sink);
  };
  std::string written;
  written.reserve(data.bytes.size());
  StringSink keeper(written);
  encode_to(keeper);
  require_checksum(data, consume(open(memory_source(written))));
  CopyingSink sink;
  return timed([&] { encode_to(sink); });
}

enum class Touch { nothing, every_value };
enum class Access { pread, mmap };

template <Touch touch, Access access>
double clickhouse(const Dataset& data) {
  const auto query = [&](const std::filesystem::path& file) {
    const bool sums = touch == Touch::every_value;
    return fmt::format("{} SETTINGS storage_file_read_method = '{}' FORMAT {}",
                       select_from(data, file, sums ? checksum_sql(data.blocks.front()) : "*"),
                       access == Access::mmap ? "mmap" : "pread", sums ? "TSV" : "Null");
  };
  const std::string whole = query(data.file);
  const std::string one_row = query(data.one_row_file);
  const auto fixed_cost = [&] { return timed([&] { ask_clickhouse(one_row); }); };
  // The least of several, or one slow answer here would pass for a fast read.
  const double overhead = std::min({fixed_cost(), fixed_cost(), fixed_cost()});
  std::string answer;
  const double seconds = timed([&] { answer = ask_clickhouse(whole); });
  if (touch == Touch::every_value) require_checksum(data, std::stoull(answer));
  return seconds - overhead;
}

}  // namespace

std::span<const Case> cases() {
  static constexpr auto all = std::to_array<Case>({
      {"memcpy", copy},
      {"decode", decode},
      {"consume_memory", consume_memory},
      {"consume_file", consume_file},
      {"consume_mapped", consume_mapped},
      {"clickhouse_consume_pread", clickhouse<Touch::every_value, Access::pread>},
      {"clickhouse_consume_mmap", clickhouse<Touch::every_value, Access::mmap>},
      {"clickhouse_read_pread", clickhouse<Touch::nothing, Access::pread>},
      {"clickhouse_read_mmap", clickhouse<Touch::nothing, Access::mmap>},
      {"encode", encode},
  });
  return all;
}

std::vector<Line> summary() {
  const std::vector<std::string_view> consuming{"clickhouse_consume_pread", "clickhouse_consume_mmap"};
  const std::vector<std::string_view> reading{"clickhouse_read_pread", "clickhouse_read_mmap"};
  const std::vector<std::string_view> either{consuming[0], consuming[1], reading[0], reading[1]};
  return {
      {"memcpy", {"memcpy"}},
      {"colwire: decode", {"decode"}},
      {"colwire: decode, consume", {"consume_memory"}},
      {"colwire: file, decode, consume", {"consume_file"}},
      {"colwire: mapped, decode, consume", {"consume_mapped"}},
      {"ClickHouse: file, decode, consume", consuming},
      {"ClickHouse: file, decode", reading},
      {"colwire: encode", {"encode"}},
      {"file, consumed / ClickHouse consuming", {"consume_file"}, consuming},
      {"mapped, consumed / ClickHouse consuming", {"consume_mapped"}, consuming},
      {"file, consumed / ClickHouse's best", {"consume_file"}, either},
      {"mapped, consumed / ClickHouse's best", {"consume_mapped"}, either},
      {"decode / memcpy", {"decode"}, {"memcpy"}},
      {"encode / memcpy", {"encode"}, {"memcpy"}},
  };
}

}  // namespace colwire::bench
