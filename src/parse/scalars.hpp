#pragma once

#include <colwire/scalars.hpp>

#include <cstdint>
#include <string_view>

#include "base/magnitude.hpp"
#include "parse/problem.hpp"

// Numbers and addresses from their text. Each function reads all of the text or refuses it.

namespace colwire::parse {

/// A number with any sign, fraction and exponent, as a count of 10^-scale. With `round`, one that has more digits is
/// rounded, half away from zero.
Problem read_exact(std::string_view text, unsigned scale, Magnitude& value, bool round = false);

/// To the nearest value. A number that would become infinite or zero is out of range.
Problem read_float(std::string_view text, double& value);
Problem read_float(std::string_view text, float& value);

/// Whether the text is more likely a code than a number: `007`, `+4930123`.
bool has_leading_zero(std::string_view text);

/// Whether the text is a number but for its separators: `1,5`, `1,234.5`, `1.234,5`, `1 234,5`.
bool has_comma_in_number(std::string_view text);

/// `true` or `false` in any letter case and, unless `strict`, the other words that ClickHouse knows.
bool read_bool(std::string_view text, bool strict, bool& value);

bool read_uuid(std::string_view text, Uuid& value);
bool read_ipv4(std::string_view text, std::uint32_t& value);
bool read_ipv6(std::string_view text, Ipv6& value);

}  // namespace colwire::parse
