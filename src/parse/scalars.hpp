#pragma once

#include <colwire/scalars.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>

#include "base/bytes.hpp"
#include "base/magnitude.hpp"
#include "parse/problem.hpp"

// Numbers and addresses from their text. Each function reads all of the text or refuses it.

namespace colwire::parse {

/// 1 to 20 digits that fit in 64 bits.
inline bool read_digits(std::string_view text, std::uint64_t& value) {
  if (text.empty() || text.size() > 20) return false;
  std::uint64_t sum = 0;
  for (; text.size() >= 8; text.remove_prefix(8)) {
    // Eight at once: neighbours are joined into pairs, the pairs into fours, and the fours into one.
    std::uint64_t lanes = load<std::uint64_t>(text.data()) ^ 0x3030303030303030;
    if (((lanes | (lanes + 0x7676767676767676)) & 0x8080808080808080) != 0) return false;
    lanes = (lanes * 10 + (lanes >> 8)) & 0x00ff00ff00ff00ff;
    lanes = (lanes * 100 + (lanes >> 16)) & 0x0000ffff0000ffff;
    sum = sum * 100'000'000 + static_cast<std::uint32_t>(lanes * 10'000 + (lanes >> 32));
  }
  for (const char c : text) {
    const auto digit = static_cast<std::uint8_t>(c - '0');
    if (digit > 9 || __builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, digit, &sum)) return false;
  }
  value = sum;
  return true;
}

/// An integer as ClickHouse writes it: the fast path. `read_exact` knows the other spellings, and says what is wrong.
template <std::integral T>
bool read_plain_integer(std::string_view text, T& value) {
  const bool negative = std::signed_integral<T> && text.starts_with('-');
  if (negative) text.remove_prefix(1);
  std::uint64_t magnitude = 0;
  if (!read_digits(text, magnitude) || (text[0] == '0' && text.size() > 1)) return false;
  value = static_cast<T>(negative ? 0 - magnitude : magnitude);
  return magnitude <= std::uint64_t{std::numeric_limits<T>::max()} + (negative ? 1 : 0);
}

/// A number with any sign, fraction and exponent, as a count of 10^-scale.
Problem read_exact(std::string_view text, unsigned scale, Magnitude& value);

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
