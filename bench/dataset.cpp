#include "dataset.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "checksum.hpp"
#include "clickhouse.hpp"
#include "streams.hpp"
#include "types/type_name.hpp"

namespace colwire::bench {
namespace {

namespace fs = std::filesystem;

Dataset make_dataset(const std::string& name, Extent extent) {
  const std::string sql = dataset_sql(name);
  Dataset data;
  data.name = name;
  data.extent = extent;
  data.native = {answer_file(name, extent == Extent::whole ? sql : sql + " LIMIT 65409", "Native"),
                 answer_file(name, sql + " LIMIT 1", "Native")};
  data.bytes = read_file(data.native.whole);
  data.blocks = keep(open(memory_source(data.bytes)));
  const std::string sum =
      fmt::format("SELECT {} FROM {}", checksum_sql(data.blocks.at(0)), data.file_sql(data.native.whole));
  data.checksum = std::stoull(read_file(answer_file(name + "-checksum", sum, "TSV")));
  return data;
}

}  // namespace

fs::path answer_file(const std::string& name, const std::string& sql, const std::string& format) {
  const char* const folder = std::getenv("COLWIRE_BENCH_DATA");
  fs::path path = fs::absolute(folder != nullptr ? folder : COLWIRE_BENCH_OUTPUT "/data") /
                  fmt::format("{}-{:016x}.{}", name, std::hash<std::string>()(sql), format);
  if (fs::exists(path)) return path;
  fs::create_directories(path.parent_path());
  const auto sink = file_sink(path);
  sink->write(ask_clickhouse(sql + " FORMAT " + format));
  sink->finish();
  return path;
}

std::string dataset_sql(const std::string& name) {
  const std::string all = read_file(COLWIRE_BENCH_SOURCE "/datasets.sql");
  const std::size_t start = all.find("-- name: " + name + "\n");
  if (start == std::string::npos) throw std::runtime_error("datasets.sql has no dataset called " + name);
  std::string sql = all.substr(start, all.find(";\n", start) - start);
  constexpr std::string_view logs = "{logs}";
  if (const std::size_t at = sql.find(logs); at != std::string::npos) sql.replace(at, logs.size(), dataset_sql("logs"));
  return sql;
}

std::string Dataset::file_sql(const fs::path& file, const std::string& format) const {
  // Given the structure, ClickHouse does not read the first block twice.
  return fmt::format("file({}, {}, {})", quote_text(file.string()), format, quote_text(schema().to_string()));
}

Files Dataset::in_format(const std::string& format) const {
  if (format == "Native") return native;
  const auto convert = [&](const fs::path& file) {
    return answer_file(name, "SELECT * FROM " + file_sql(file), format);
  };
  return {convert(native.whole), convert(native.one_row)};
}

void Dataset::require_checksum(std::uint64_t found) const {
  if (found != checksum) throw std::runtime_error(fmt::format("expected the checksum {}, found {}", checksum, found));
}

void Dataset::require_row_count(std::uint64_t found) const {
  std::uint64_t rows = 0;
  for (const Block& block : blocks) rows += block.rows();
  if (found != rows) throw std::runtime_error(fmt::format("expected {} rows, found {}", rows, found));
}

const Dataset& load(const std::string& name, Extent extent) {
  static Dataset data;
  if (data.name != name || data.extent != extent) data = make_dataset(name, extent);
  return data;
}

}  // namespace colwire::bench
