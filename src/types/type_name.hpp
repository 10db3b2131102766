#pragma once

#include <string>
#include <string_view>

#include "types/type_node.hpp"

namespace colwire {

/// The name that ClickHouse gives this type. Variant and Dynamic sort by it, so every byte counts.
std::string canonical_name(const TypeNode& node);

/// `text` between `quote` characters, with ClickHouse's backslash escapes.
std::string quote_text(std::string_view text, char quote = '\'');

/// `name` as it is if that is a plain identifier, or else in backticks.
std::string quote_name_if_needed(std::string_view name);

}  // namespace colwire
