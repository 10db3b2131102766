#pragma once

#include <string_view>

#include "types/lexer.hpp"

namespace colwire {

/// Reads the name of a type family. SQL's names, such as `INT UNSIGNED` or `VARCHAR(10)`, come back as
/// ClickHouse's own, and the sizes that ClickHouse ignores in them are consumed.
std::string_view read_family_name(Lexer& in);

}  // namespace colwire
