#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

// The fixed-width values that C++ lacks. Each has the exact bytes of the wire, so columns of them are spans.

#pragma GCC visibility push(default)
namespace colwire {

static_assert(std::endian::native == std::endian::little, "colwire uses the wire's byte order in memory");

namespace detail {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// `std::integral` has the two above only with the compiler's extensions on.
template <typename T>
concept BuiltinInteger = std::integral<T> || std::same_as<T, Wide> || std::same_as<T, UnsignedWide>;

template <BuiltinInteger T>
constexpr bool is_negative(T number) {
  return number != T{0} && !(number > T{0});  // `< 0` would be a warning for an unsigned `T`.
}

}  // namespace detail

/// A two's complement integer of 128 or 256 bits. It holds and prints; it does no arithmetic.
template <std::size_t Bits, bool Signed>
struct WideInt {
  std::array<std::uint64_t, Bits / 64> limbs{};  ///< Least significant first.

  constexpr WideInt() = default;

  template <detail::BuiltinInteger T>
  constexpr WideInt(T value) {  // Implicit, as between the built-in integers.
    limbs.fill(detail::is_negative(value) ? ~std::uint64_t{0} : 0);
    limbs[0] = static_cast<std::uint64_t>(value);
    if constexpr (sizeof(T) > sizeof(std::uint64_t)) limbs[1] = static_cast<std::uint64_t>(value >> 64);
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
[[gnu::visibility("default")]] std::string to_string(const WideInt<Bits, Signed>& value);

/// ClickHouse's `Decimal(Precision, Scale)`: 12.50 is `Decimal<9, 2>{1250}`. It only holds; it does no arithmetic.
template <unsigned Precision, unsigned Scale>
struct Decimal {
  static_assert(Precision >= 1 && Precision <= 76 && Scale <= Precision, "ClickHouse has no such Decimal");

  using Unscaled = std::conditional_t<
      Precision <= 9, std::int32_t,
      std::conditional_t<Precision <= 18, std::int64_t, std::conditional_t<Precision <= 38, Int128, Int256>>>;

  Unscaled unscaled{};

  friend constexpr bool operator==(const Decimal&, const Decimal&) = default;
};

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
#pragma GCC visibility pop
