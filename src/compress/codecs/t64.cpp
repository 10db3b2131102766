#include <algorithm>
#include <array>
#include <bit>

#include "compress/codecs/values.hpp"

// The least and greatest value, then groups of 64 values without the high bits that all of them share. A group is
// stored in planes, lowest first: one byte of every value, or one bit of every value.

namespace colwire::codecs {
namespace {

constexpr std::size_t group_values = 64;

struct IntegerType {
  std::size_t width;
  bool is_signed;
};

IntegerType integer_type(unsigned code) {
  // clang-format off
  switch (code) {
    case 1: case 17: return {1, false};                    // UInt8, Enum8
    case 2: case 13: case 18: return {2, false};           // UInt16, Date, Enum16
    case 3: case 14: case 21: return {4, false};           // UInt32, DateTime, IPv4
    case 4: return {8, false};                             // UInt64
    case 6: return {1, true};                              // Int8
    case 7: return {2, true};                              // Int16
    case 8: case 19: case 22: case 23: return {4, true};   // Int32, Decimal32, Date32, Time
    case 9: case 15: case 20: case 24: return {8, true};   // Int64, DateTime64, Decimal64, Time64
    default: fail(ErrorCode::corrupt, "expected the code of an integer type, found {}", code);
  }
  // clang-format on
}

/// How many bits of each value are stored, and how the rest follow from them.
struct Range {
  unsigned bits;
  std::uint64_t shared;    // The high bits, unless the values have both signs.
  std::uint64_t sign_bit;  // The highest stored bit, if they do.
};

Range read_range(Cursor& body, bool is_signed) {
  const auto min = body.fixed<std::uint64_t>();
  const auto max = body.fixed<std::uint64_t>();
  if (is_signed && static_cast<std::int64_t>(min) < 0 && static_cast<std::int64_t>(max) >= 0) {
    const auto magnitude_bits = static_cast<unsigned>(std::bit_width(~min | max));
    return {magnitude_bits + 1, 0, std::uint64_t{1} << magnitude_bits};
  }
  const auto bits = static_cast<unsigned>(std::bit_width(min ^ max));
  return {bits, bits == 64 ? 0 : min >> bits << bits, 0};
}

/// Each bit of `byte` as a byte of 0 or 1.
std::uint64_t spread_bits(std::uint8_t byte) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  return (((byte * ones) & 0x8040201008040201) + 0x7f * ones) >> 7 & ones;
}

using BytePlane = std::array<std::uint8_t, group_values>;

BytePlane join_bit_planes(const char* planes, unsigned count) {
  std::array<std::uint64_t, 8> joined{};
  for (unsigned plane = 0; plane < count; ++plane) {
    for (std::uint64_t& eight_values : joined) eight_values |= spread_bits(load<std::uint8_t>(planes++)) << plane;
  }
  return std::bit_cast<BytePlane>(joined);
}

template <typename T>
std::array<T, group_values> decode_group(const char* planes, const Range& range, bool only_bit_planes) {
  std::array<T, group_values> values{};
  for (unsigned shift = 0; shift < range.bits; shift += 8) {
    const char* const plane = planes + shift * group_values / 8;
    const unsigned bits = std::min(range.bits - shift, 8U);
    const BytePlane bytes = only_bit_planes || bits < 8 ? join_bit_planes(plane, bits) : load<BytePlane>(plane);
    for (std::size_t index = 0; index < group_values; ++index) {
      values[index] |= static_cast<T>(T{bytes[index]} << shift);
    }
  }
  for (T& value : values) value = static_cast<T>(((value ^ range.sign_bit) - range.sign_bit) | range.shared);
  return values;
}

}  // namespace

void decode_t64(Cursor& body, std::size_t size, Buffer& out) {
  const unsigned first = body.fixed<std::uint8_t>();
  const bool only_bit_planes = (first & 0x80) != 0;
  const IntegerType type = integer_type(first & 0x7f);
  const std::size_t count = split_into_values(body, size, type.width, out).count;
  if (count == 0) return;

  const Range range = read_range(body, type.is_signed);
  if (range.bits > 8 * type.width) {
    fail(ErrorCode::corrupt, "expected a range of at most {} bits, found one of {}", 8 * type.width, range.bits);
  }
  const std::size_t group_bytes = range.bits * group_values / 8;
  const char* planes = body.bytes((count + group_values - 1) / group_values * group_bytes).data();
  char* to = out.extend(count * type.width);
  with_unsigned(type.width, [&]<typename T>(T) {
    for (std::size_t done = 0; done < count; done += group_values, planes += group_bytes) {
      const auto values = decode_group<T>(planes, range, only_bit_planes);
      std::memcpy(to + done * sizeof(T), values.data(), std::min(count - done, group_values) * sizeof(T));
    }
  });
}

}  // namespace colwire::codecs
