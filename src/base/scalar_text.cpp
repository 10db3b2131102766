#include "base/scalar_text.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string_view>

namespace colwire {
namespace {

char* copy(char* out, std::string_view text) { return std::copy(text.begin(), text.end(), out); }

/// `digits` with the decimal point after `point` of them, padded with zeros on whichever side needs it.
char* place_point(char* out, std::string_view digits, std::ptrdiff_t point) {
  if (point <= 0) return copy(std::fill_n(copy(out, "0."), -point, '0'), digits);
  const auto whole = static_cast<std::size_t>(point);
  if (whole >= digits.size()) return std::fill_n(copy(out, digits), whole - digits.size(), '0');
  return copy(copy(copy(out, digits.substr(0, whole)), "."), digits.substr(whole));
}

template <typename Float>
char* write_shortest(char* out, Float value) {
  if (std::isnan(value)) return copy(out, "nan");
  if (std::signbit(value)) *out++ = '-';
  if (std::isinf(value)) return copy(out, "inf");

  std::array<char, 32> text{};
  char* const end = std::to_chars(text.begin(), text.end(), std::abs(value), std::chars_format::scientific).ptr;
  char* const mark = std::find(text.begin(), end, 'e');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  if (exponent < -6 || exponent >= 21) {
    out = std::copy(text.begin(), mark + 1, out);
    return std::to_chars(out, out + 4, exponent).ptr;
  }
  return place_point(out, {text.begin(), std::remove(text.begin(), mark, '.')}, exponent + 1);
}

}  // namespace

char* write_float(char* out, double value) { return write_shortest(out, value); }
char* write_float(char* out, float value) { return write_shortest(out, value); }

char* write_decimal(char* out, const Magnitude& unscaled, unsigned scale) {
  if (unscaled.is_zero()) return copy(out, "0");
  if (unscaled.negative) *out++ = '-';
  Magnitude::DigitBuffer buffer;
  const std::string_view digits = unscaled.digits(buffer);
  return place_point(out, digits.substr(0, digits.find_last_not_of('0') + 1), std::ssize(digits) - scale);
}

char* write_uuid(char* out, const Uuid& value) {
  for (unsigned digit = 0; digit < 32; ++digit) {
    if (digit == 8 || digit == 12 || digit == 16 || digit == 20) *out++ = '-';
    const std::uint64_t half = digit < 16 ? value.high : value.low;
    *out++ = "0123456789abcdef"[half >> (60 - digit % 16 * 4) & 0xf];
  }
  return out;
}

char* write_ipv4(char* out, std::uint32_t address) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    out = std::to_chars(out, out + 3, address >> shift & 0xff).ptr;
    if (shift != 0) *out++ = '.';
  }
  return out;
}

char* write_ipv6(char* out, const Ipv6& address) {
  return out + std::strlen(inet_ntop(AF_INET6, address.bytes.data(), out, max_scalar_text));
}

}  // namespace colwire
