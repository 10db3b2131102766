#pragma once

#include <colwire/limits.hpp>
#include <colwire/type.hpp>

#include <string_view>

namespace colwire {

/// As `Type::parse`, for a type that stands before its data in a stream. See `types::announced_variant`.
Type parse_announced_type(std::string_view text, const Limits& limits);

}  // namespace colwire
