#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>

#include "base/bytes.hpp"
#include "base/powers_of_ten.hpp"
#include "parse/marks.hpp"

// Values as ClickHouse writes them, read with no branch for each character. The text must be padded, as a token's is.
// False only means that it is not plain: scalars.hpp and times.hpp know the other spellings, and say what is wrong.

namespace colwire::parse {

/// The `count` digits at `at`. @pre `count` is from 1 to 8.
[[gnu::always_inline]] inline bool read_digit_group(const char* at, std::size_t count, std::uint64_t& value) {
  std::uint64_t lanes = (load<std::uint64_t>(at) ^ 0x3030303030303030) << (64 - 8 * count);
  const bool good = ((lanes | (lanes + 0x7676767676767676)) & 0x8080808080808080) == 0;
  // Neighbours are joined into pairs, the pairs into fours, and the fours into one.
  lanes = (lanes * 10 + (lanes >> 8)) & 0x00ff00ff00ff00ff;
  lanes = (lanes * 100 + (lanes >> 16)) & 0x0000ffff0000ffff;
  value = static_cast<std::uint32_t>(lanes * 10'000 + (lanes >> 32));
  return good;
}

/// 1 to 20 digits that fit in 64 bits.
[[gnu::always_inline]] inline bool read_digits(std::string_view text, std::uint64_t& value) {
  if (text.empty() || text.size() > 20) return false;
  std::size_t done = (text.size() - 1) % 8 + 1;
  if (!read_digit_group(text.data(), done, value)) return false;
  for (std::uint64_t group = 0; done < text.size(); done += 8) {
    if (!read_digit_group(text.data() + done, 8, group) || __builtin_mul_overflow(value, 100'000'000, &value) ||
        __builtin_add_overflow(value, group, &value)) {
      return false;
    }
  }
  return true;
}

/// Digits with no leading zero.
[[gnu::always_inline]] inline bool read_plain_digits(std::string_view text, std::uint64_t& value) {
  return read_digits(text, value) && (text[0] == '0' ? text.size() : 1) == 1;
}

/// Returns whether there was one.
[[gnu::always_inline]] inline bool take_minus(std::string_view& text) {
  const bool negative = !text.empty() && text[0] == '-';
  text.remove_prefix(negative ? 1 : 0);
  return negative;
}

template <std::integral T>
[[gnu::always_inline]] inline bool read_plain_integer(std::string_view text, T& value) {
  const bool negative = std::signed_integral<T> && take_minus(text);
  std::uint64_t magnitude = 0;
  if (!read_plain_digits(text, magnitude)) return false;
  value = static_cast<T>(negative ? 0 - magnitude : magnitude);
  return magnitude <= std::uint64_t{std::numeric_limits<T>::max()} + (negative ? 1 : 0);
}

/// `digits` / 10^`scale`.
struct PlainNumber {
  std::uint64_t digits = 0;
  std::size_t scale = 0;
  bool negative = false;
};

/// Up to 19 characters after any minus, with or without a point between two digits.
[[gnu::always_inline]] inline bool read_plain_number(std::string_view text, PlainNumber& number) {
  number = {.negative = take_minus(text)};
  if (text.empty() || text.size() > 19) return false;
  const std::size_t point = first_of(marks_of(text.data(), '.'));
  if (point >= text.size()) return read_plain_digits(text, number.digits);
  number.scale = text.size() - point - 1;
  std::uint64_t whole = 0;
  if (!read_plain_digits({text.data(), point}, whole) ||
      !read_digits({text.data() + point + 1, number.scale}, number.digits)) {
    return false;
  }
  number.digits += whole * powers_of_ten[number.scale];
  return true;
}

/// Where both the digits and the power of ten are exact in a `T`, one division rounds correctly.
template <std::floating_point T>
[[gnu::always_inline]] inline bool to_plain_float(const PlainNumber& number, T& value) {
  constexpr std::uint64_t most_digits = std::uint64_t{1} << std::numeric_limits<T>::digits;
  constexpr std::size_t most_scale = sizeof(T) == sizeof(float) ? 10 : 22;
  const T magnitude = static_cast<T>(static_cast<std::int64_t>(number.digits)) /
                      static_cast<T>(static_cast<std::int64_t>(powers_of_ten[number.scale]));
  value = number.negative ? -magnitude : magnitude;
  return number.digits <= most_digits && number.scale <= most_scale;
}

}  // namespace colwire::parse
