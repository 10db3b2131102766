#pragma once

#include <colwire/scalars.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace colwire {

/// An integer of up to 256 bits as sign and magnitude: the common ground on which wide integers and decimals
/// are printed, parsed, rescaled and checked against a type's range.
struct Magnitude {
  std::array<std::uint64_t, 4> limbs{};  ///< Least significant first.
  bool negative = false;                 ///< Never set for zero by `from_bytes`.

  /// From a little-endian integer of 1 to 32 bytes.
  static Magnitude from_bytes(std::string_view bytes, bool is_signed);

  /// Reads `[-]digits[.digits]` as a count of 10^-scale. Nothing if that is malformed, inexact or too large.
  static std::optional<Magnitude> parse(std::string_view text, unsigned scale);

  /// To a little-endian integer of `width` bytes. False, with nothing written, if it is out of range.
  bool to_bytes(char* out, std::size_t width, bool is_signed) const;

  /// `*this = *this * factor + addend`, ignoring the sign. False on overflow.
  bool multiply_add(std::uint64_t factor, std::uint64_t addend);

  /// Divides in place and returns the remainder.
  std::uint64_t divide(std::uint64_t divisor);

  bool is_zero() const { return (limbs[0] | limbs[1] | limbs[2] | limbs[3]) == 0; }

  /// 2^256 has 78 digits.
  using DigitBuffer = std::array<char, 80>;

  /// The decimal digits, without a sign, as a view into `buffer`.
  std::string_view digits(DigitBuffer& buffer) const;
  std::string to_string() const;

  friend bool operator==(const Magnitude&, const Magnitude&) = default;
};

}  // namespace colwire
