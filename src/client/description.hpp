#pragma once

#include <colwire/client.hpp>

#include <span>
#include <string>
#include <vector>

namespace colwire::client {

/// From the result of DESCRIBE: the columns in `names`, or else all that an INSERT takes. It has no zone.
TableInfo read_description(std::span<const Block> blocks, const std::vector<std::string>& names, const Limits& limits);

/// `expression` in a column's type, by the cast that a server gives a DEFAULT. Unlike CAST, that takes any type and
/// heeds no `cast_keep_nullable`.
std::string cast_sql(std::string_view expression, std::string_view type);

}  // namespace colwire::client
