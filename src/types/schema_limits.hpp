#pragma once

#include <colwire/limits.hpp>
#include <colwire/schema.hpp>

#include <cstdint>

// The limits on a table's columns, for the readers. Each function throws `ErrorCode::limit_exceeded`.

namespace colwire::types {

void check_column_count(std::uint64_t count, const Limits& limits);

/// These also hold what the columns cost before they have a row to `max_block_bytes`: their names, parsers and
/// builders. The first is for a count that grows while a row is cut, when no type is known yet.
void check_column_cost(std::uint64_t count, const Limits& limits);
void check_column_cost(const Schema& schema, const Limits& limits);

/// For a type that was made and not read, as by inference. What is written with it must be read with the same limits.
void check_readable(const Type& type, const Limits& limits);

}  // namespace colwire::types
