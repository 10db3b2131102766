#pragma once

#include <colwire/arrow.hpp>
#include <colwire/insert.hpp>

#include <cstdint>
#include <string>

// Bound rows into a table. Each function takes `rows` over, and returns their number once the server has confirmed
// them.

namespace colwire::adbc {

enum class Mode { create, append, replace, create_append };

struct Target {
  std::string database;  ///< Empty is the current one.
  std::string table;
  Mode mode = Mode::create;
  bool is_temporary = false;
};

std::uint64_t ingest(const Client& client, const Target& target, ArrowArrayStream* rows, const InsertOptions& options);

/// For an INSERT that ends where its data would start, and has so many parameters. Columns go by position.
std::uint64_t insert_rows(const Client& client, const std::string& sql, std::size_t parameters, ArrowArrayStream* rows,
                          const InsertOptions& options);

}  // namespace colwire::adbc
