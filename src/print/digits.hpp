#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>

#include "base/bytes.hpp"
#include "base/powers_of_ten.hpp"

// Decimal digits, eight at a time in one register. Each function returns the end of its text, and may overwrite
// up to eight bytes after that.

namespace colwire::print {

inline constexpr std::uint64_t eight_digit_limit = powers_of_ten[8];
inline constexpr std::uint64_t ascii_zeros = 0x3030'3030'3030'3030;

/// For each number below 10,000. Looking these up takes half the time that multiplying does.
inline constexpr auto four_digits = [] {
  std::array<std::uint32_t, 10'000> digits{};
  for (std::uint32_t i = 0; i < digits.size(); ++i) digits[i] = digits[i / 10] >> 8 | i % 10 << 24;
  return digits;
}();

/// One digit to a byte, the first in the lowest. @pre `value < eight_digit_limit`.
constexpr std::uint64_t spread_digits(std::uint64_t value) {
  const std::uint32_t high = static_cast<std::uint32_t>(value) / 10'000;
  return four_digits[high] | std::uint64_t{four_digits[value - high * 10'000]} << 32;
}

/// Exactly `width` digits. @pre `value < 10^width`, and `width` is from 1 to 24.
inline char* write_padded(char* out, std::uint64_t value, unsigned width) {
  if (width > 8) {
    out = write_padded(out, value / eight_digit_limit, width - 8);
    value %= eight_digit_limit;
    width = 8;
  }
  store(out, (spread_digits(value) | ascii_zeros) >> (64 - 8 * width));
  return out + width;
}

/// @pre `value < eight_digit_limit`.
inline char* write_short(char* out, std::uint64_t value) {
  const std::uint64_t digits = spread_digits(value);
  const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  store(out, (digits | ascii_zeros) >> (8 * zeros));
  return out + 8 - zeros;
}

inline char* write_unsigned(char* out, std::uint64_t value) {
  if (value < eight_digit_limit) return write_short(out, value);
  const std::uint64_t high = value / eight_digit_limit;
  if (high < eight_digit_limit) {
    out = write_short(out, high);
  } else {
    out = store(write_short(out, high / eight_digit_limit), spread_digits(high % eight_digit_limit) | ascii_zeros);
  }
  return store(out, spread_digits(value % eight_digit_limit) | ascii_zeros);
}

/// Writes the sign of `value`, if it has one, and returns its magnitude.
inline std::uint64_t take_sign(char*& out, std::int64_t value) {
  *out = '-';
  out += value < 0 ? 1 : 0;
  return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

template <std::integral T>
char* write_integer(char* out, T value) {
  if constexpr (std::signed_integral<T>) {
    const std::uint64_t magnitude = take_sign(out, value);
    return write_unsigned(out, magnitude);
  } else {
    return write_unsigned(out, value);
  }
}

}  // namespace colwire::print
