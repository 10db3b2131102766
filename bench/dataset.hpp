#pragma once

#include <colwire/block.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace colwire::bench {

/// One query of datasets.sql.
struct Recipe {
  std::string name;
  std::string sql;
};

std::vector<Recipe> read_recipes();

/// The result of a recipe, as ClickHouse writes it in the Native format.
struct Dataset {
  std::filesystem::path file;
  std::filesystem::path one_row_file;  ///< A query on this costs what any query costs, and no more.
  std::string bytes;
  std::vector<Block> blocks;
  std::uint64_t checksum = 0;  ///< Of `blocks`. ClickHouse has computed the same.
};

/// Makes the files if an earlier run has not. The result is valid until another recipe is loaded.
const Dataset& load(const Recipe& recipe);

/// A query that gives the `expressions` of a file with the dataset's columns.
std::string select_from(const Dataset& data, const std::filesystem::path& file, const std::string& expressions);

void require_checksum(const Dataset& data, std::uint64_t found);

}  // namespace colwire::bench
