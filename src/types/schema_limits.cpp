#include "types/schema_limits.hpp"

#include "base/fail.hpp"

namespace colwire::types {
namespace {

constexpr std::uint64_t bytes_per_column = 2048;
constexpr std::uint64_t bytes_per_inner_type = 512;

/// A limit that is set low to get small blocks still admits an ordinary table.
constexpr std::uint64_t bytes_always_allowed = 100 * bytes_per_column;

std::uint64_t inner_types(const Type& type) {
  std::uint64_t count = type.children().size();
  for (const Type& child : type.children()) count += inner_types(child);
  return count;
}

void check_cost(std::uint64_t columns, std::uint64_t inner, const Limits& limits) {
  check_column_count(columns, limits);
  const std::uint64_t bytes = columns * bytes_per_column + inner * bytes_per_inner_type;
  if (bytes <= bytes_always_allowed || bytes <= limits.max_block_bytes) return;
  const std::string within = inner == 0 ? "" : fmt::format(" with {} types inside", inner);
  fail_limit(fmt::format("the memory for {} column{}{}", columns, columns == 1 ? "" : "s", within), "max_block_bytes",
             limits.max_block_bytes);
}

}  // namespace

void check_column_count(std::uint64_t count, const Limits& limits) {
  if (count > limits.max_columns) fail_limit("the number of columns", "max_columns", limits.max_columns);
}

void check_column_cost(std::uint64_t count, const Limits& limits) { check_cost(count, 0, limits); }

void check_column_cost(const Schema& schema, const Limits& limits) {
  std::uint64_t inner = 0;
  for (const Field& field : schema) {
    if (field.name.size() > limits.max_type_bytes) {
      fail_limit(fmt::format("a name of {} bytes", field.name.size()), "max_type_bytes", limits.max_type_bytes);
    }
    inner += inner_types(field.type);
  }
  check_cost(schema.size(), inner, limits);
}

void check_readable(const Type& type, const Limits& limits) { Type::parse(type.name(), limits); }

}  // namespace colwire::types
