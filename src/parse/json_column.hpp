#pragma once

#include <colwire/column.hpp>
#include <colwire/limits.hpp>

namespace colwire::parse {

/// A String column of JSON documents as a column of `json_type`, with the types of its dynamic paths inferred as
/// ClickHouse infers them. Times without a zone are UTC, and an empty string is an empty object.
Column json_column(const Column& texts, const Type& json_type, const Limits& limits);

}  // namespace colwire::parse
