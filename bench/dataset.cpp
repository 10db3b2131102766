#include "dataset.hpp"

#include <colwire/io.hpp>

#include <fmt/core.h>

#include <fstream>
#include <stdexcept>

#include "checksum.hpp"
#include "clickhouse.hpp"
#include "types/type_name.hpp"

namespace colwire::bench {
namespace {

namespace fs = std::filesystem;

fs::path file_of(const std::string& name, const std::string& sql) {
  fs::path path = fs::path(COLWIRE_BENCH_DATA) / fmt::format("{}-{:016x}.native", name, std::hash<std::string>()(sql));
  if (fs::exists(path)) return path;
  fs::create_directories(path.parent_path());
  const auto sink = file_sink(path);
  sink->write(ask_clickhouse(sql + " FORMAT Native"));
  sink->finish();
  return path;
}

Dataset make(const Recipe& recipe) {
  Dataset data;
  data.file = file_of(recipe.name, recipe.sql);
  data.one_row_file = file_of(recipe.name, recipe.sql + " LIMIT 1");
  data.bytes.reserve(fs::file_size(data.file));
  const auto source = file_source(data.file);
  for (std::string_view chunk = source->read(); !chunk.empty(); chunk = source->read()) data.bytes += chunk;

  Reader reader = open(memory_source(data.bytes));
  while (std::optional<Block> block = reader.next()) {
    data.checksum += checksum(*block);
    data.blocks.push_back(std::move(*block));
  }
  require_checksum(data, std::stoull(ask_clickhouse(select_from(data, data.file, checksum_sql(data.blocks.at(0))))));
  return data;
}

}  // namespace

std::vector<Recipe> read_recipes() {
  constexpr std::string_view heading = "-- name: ";
  std::vector<Recipe> recipes;
  std::ifstream file(COLWIRE_BENCH_QUERIES);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(heading)) {
      recipes.push_back({line.substr(heading.size()), ""});
    } else if (!recipes.empty()) {
      recipes.back().sql += line.substr(0, line.size() - (line.ends_with(';') ? 1 : 0)) + '\n';
    }
  }
  if (recipes.empty()) throw std::runtime_error("found no dataset in " COLWIRE_BENCH_QUERIES);
  return recipes;
}

const Dataset& load(const Recipe& recipe) {
  static std::string name;
  static Dataset data;
  if (name != recipe.name) {
    data = make(recipe);
    name = recipe.name;
  }
  return data;
}

std::string select_from(const Dataset& data, const fs::path& file, const std::string& expressions) {
  // Given the structure, ClickHouse does not read the first block twice.
  return fmt::format("SELECT {} FROM file({}, Native, {})", expressions, quote_text(file.string()),
                     quote_text(data.blocks.at(0).schema().to_string()));
}

void require_checksum(const Dataset& data, std::uint64_t found) {
  if (found == data.checksum) return;
  throw std::runtime_error(fmt::format("{}: the checksums {} and {} differ", data.file.string(), data.checksum, found));
}

}  // namespace colwire::bench
