#pragma once

#include <colwire/block.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace colwire::bench {

/// The file that holds ClickHouse's answer to `sql`. Only the first run asks.
std::filesystem::path answer_file(const std::string& name, const std::string& sql, const std::string& format);

/// The query that datasets.sql has under this name.
std::string dataset_sql(const std::string& name);

enum class Extent { whole, first_block };

/// One file in two sizes. A query on `one_row` costs what any query costs, and no more.
struct Files {
  std::filesystem::path whole;
  std::filesystem::path one_row;
};

/// The result of a query of datasets.sql, as ClickHouse writes it in the Native format.
struct Dataset {
  std::string name;
  Extent extent = Extent::whole;
  Files native;
  std::string bytes;
  std::vector<Block> blocks;
  std::uint64_t checksum = 0;  ///< As ClickHouse computes it.

  const Schema& schema() const { return blocks.front().schema(); }

  /// The table function that reads a file with these columns.
  std::string file_sql(const std::filesystem::path& file, const std::string& format = "Native") const;

  /// The same rows as ClickHouse writes them in another format.
  Files in_format(const std::string& format) const;

  void require_checksum(std::uint64_t found) const;
  void require_row_count(std::uint64_t found) const;
};

/// Valid until another dataset is loaded.
const Dataset& load(const std::string& name, Extent extent = Extent::whole);

}  // namespace colwire::bench
