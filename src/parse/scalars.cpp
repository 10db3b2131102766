#include "parse/scalars.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/ascii.hpp"
#include "base/bytes.hpp"

namespace colwire::parse {
namespace {

bool take(std::string_view& text, char symbol) {
  if (text.empty() || to_lower(text.front()) != symbol) return false;
  text.remove_prefix(1);
  return true;
}

/// Returns whether the sign was a minus.
bool take_sign(std::string_view& text) { return !take(text, '+') && take(text, '-'); }

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// Appends the first `wanted` of `digits` to `value`, and counts them off. The others must be zeros.
Problem push_digits(std::string_view digits, std::int64_t& wanted, Magnitude& value) {
  const auto used = static_cast<std::size_t>(std::clamp<std::int64_t>(wanted, 0, std::ssize(digits)));
  wanted -= std::ssize(digits);
  for (std::size_t at = 0; at < used;) {
    std::uint64_t group = 0;
    std::uint64_t factor = 1;
    for (const std::size_t end = std::min(used, at + 19); at < end; ++at, factor *= 10) {
      group = group * 10 + (digits[at] - '0');
    }
    if (!value.multiply_add(factor, group)) return Problem::out_of_range;
  }
  return digits.find_first_not_of('0', used) == std::string_view::npos ? Problem::none : Problem::inexact;
}

template <typename Float>
Problem read_any_float(std::string_view text, Float& value) {
  if (take(text, '+') && text.starts_with('-')) return Problem::malformed;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size() || text.back() == ')') {
    return Problem::malformed;  // The last is C's "nan(anything)".
  }
  return error == std::errc() ? Problem::none : Problem::out_of_range;
}

}  // namespace

Problem read_exact(std::string_view text, unsigned scale, Magnitude& value, bool round) {
  const bool negative = take_sign(text);
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, '.') ? take_digits(text) : std::string_view();
  std::int64_t wanted = std::ssize(whole) + scale;
  if (take(text, 'e')) {
    const bool down = take_sign(text);
    const std::string_view digits = take_digits(text);
    std::int32_t exponent = 0;
    if (digits.size() > 20 || std::from_chars(digits.data(), text.data(), exponent).ec != std::errc()) {
      return Problem::malformed;
    }
    wanted += static_cast<std::int64_t>(exponent) * (down ? -1 : 1);
  }
  if (!text.empty() || (whole.empty() && fraction.empty())) return Problem::malformed;

  value = {};
  bool rounds_up = false;
  for (const std::string_view digits : {whole, fraction}) {
    if (round && wanted >= 0 && wanted < std::ssize(digits)) rounds_up = digits[wanted] >= '5';
    const Problem problem = push_digits(digits, wanted, value);
    if (problem != Problem::none && !(round && problem == Problem::inexact)) return problem;
  }
  if (rounds_up && !value.multiply_add(1, 1)) return Problem::out_of_range;
  for (; wanted > 0 && !value.is_zero(); --wanted) {
    if (!value.multiply_add(10, 0)) return Problem::out_of_range;
  }
  value.negative = negative && !value.is_zero();
  return Problem::none;
}

Problem read_float(std::string_view text, double& value) { return read_any_float(text, value); }
Problem read_float(std::string_view text, float& value) { return read_any_float(text, value); }

bool has_leading_zero(std::string_view text) {
  const bool plus = text.starts_with('+');
  take_sign(text);
  const std::string_view digits = take_digits(text);
  constexpr std::size_t shortest_phone_number = 7;
  return (digits.size() > 1 && digits[0] == '0') || (plus && text.empty() && digits.size() >= shortest_phone_number);
}

bool has_comma_in_number(std::string_view text) {
  const bool has_comma = text.find(',') != std::string_view::npos;
  take_sign(text);
  const std::size_t lead = take_digits(text).size();
  if (!has_comma || lead == 0) return false;
  // Groups of three, and then at most a fraction.
  for (const char separator = text.front(); lead <= 3 && text.size() >= 4 && text.front() == separator;) {
    std::string_view rest = text.substr(1);
    if (std::string_view(",. '").find(separator) == std::string_view::npos || take_digits(rest).size() != 3) break;
    text = rest;
  }
  return text.empty() || ((take(text, ',') || take(text, '.')) && !take_digits(text).empty() && text.empty());
}

bool read_bool(std::string_view text, bool strict, bool& value) {
  static constexpr std::array<std::string_view, 16> words{"false",   "true",   "0",        "1",      "f",   "t",
                                                          "no",      "yes",    "n",        "y",      "off", "on",
                                                          "disable", "enable", "disabled", "enabled"};
  for (std::size_t i = 0; i < (strict ? 2 : words.size()); ++i) {
    value = i % 2 == 1;
    if (equal_ignoring_case(text, words[i])) return true;
  }
  return false;
}

bool read_uuid(std::string_view text, Uuid& value) {
  const bool dashed = text.size() == 36;
  if (!dashed && text.size() != 32) return false;
  __uint128_t bits = 0;
  for (const std::size_t digits : {8, 4, 4, 4, 12}) {
    std::uint64_t group = 0;
    if (std::from_chars(text.data(), text.data() + digits, group, 16).ptr != text.data() + digits) return false;
    text.remove_prefix(digits);
    if (dashed && !text.empty() && !take(text, '-')) return false;
    bits = bits << (4 * digits) | group;
  }
  value = {static_cast<std::uint64_t>(bits >> 64), static_cast<std::uint64_t>(bits)};
  return true;
}

bool read_ipv4(std::string_view text, std::uint32_t& value) {
  std::uint32_t address = 0;
  unsigned octet = 0;
  unsigned digits = 0;
  unsigned dots = 0;
  for (const char c : text) {
    if (is_digit(c)) {
      octet = octet * 10 + (c - '0');
      if (++digits > 3 || octet > 255) return false;
    } else {
      if (c != '.' || digits == 0) return false;
      address = address << 8 | octet;
      octet = digits = 0;
      ++dots;
    }
  }
  value = address << 8 | octet;
  return dots == 3 && digits != 0;
}

bool read_ipv6(std::string_view text, Ipv6& value) {
  if (std::uint32_t address = 0; read_ipv4(text, address)) {
    value = {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}};
    store(reinterpret_cast<char*>(&value.bytes[12]), htonl(address));
    return true;
  }
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.find('\0') != std::string_view::npos) return false;
  std::ranges::copy(text, terminated.begin());
  return inet_pton(AF_INET6, terminated.data(), value.bytes.data()) == 1;
}

}  // namespace colwire::parse
