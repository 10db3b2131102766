#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>

// The fixed-width values that C++ lacks. Each has the exact bytes of the wire, so columns of them are spans.

namespace colwire {

static_assert(std::endian::native == std::endian::little, "colwire uses the wire's byte order in memory");

/// A two's complement integer of 128 or 256 bits. It holds and prints; it does no arithmetic.
template <std::size_t Bits, bool Signed>
struct WideInt {
  std::array<std::uint64_t, Bits / 64> limbs{};  ///< Least significant first.

  constexpr WideInt() = default;

  template <std::integral T>
  constexpr WideInt(T value) {  // Implicit, as between the built-in integers.
    if constexpr (std::signed_integral<T>) limbs.fill(value < 0 ? ~std::uint64_t{0} : 0);
    limbs[0] = static_cast<std::uint64_t>(value);
  }

  constexpr bool negative() const { return Signed && (limbs.back() >> 63) != 0; }
  friend constexpr bool operator==(const WideInt&, const WideInt&) = default;
};

/// ClickHouse's integers of the same names.
using Int128 = WideInt<128, true>;
using UInt128 = WideInt<128, false>;
using Int256 = WideInt<256, true>;
using UInt256 = WideInt<256, false>;

/// In decimal digits.
template <std::size_t Bits, bool Signed>
std::string to_string(const WideInt<Bits, Signed>& value);

/// The upper half of a `float`.
struct BFloat16 {
  std::uint16_t bits = 0;

  /// Truncates, as ClickHouse does.
  static constexpr BFloat16 from_float(float value) {
    return {static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(value) >> 16)};
  }
  constexpr float to_float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
  friend constexpr bool operator==(BFloat16, BFloat16) = default;
};

/// `550e8400-e29b-41d4-a716-446655440000` is `{0x550e8400e29b41d4, 0xa716446655440000}`.
struct Uuid {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  friend constexpr bool operator==(const Uuid&, const Uuid&) = default;
};

/// In network byte order. An IPv4 address is a `std::uint32_t` in host order.
struct Ipv6 {
  std::array<std::uint8_t, 16> bytes{};

  friend constexpr bool operator==(const Ipv6&, const Ipv6&) = default;
};

}  // namespace colwire
