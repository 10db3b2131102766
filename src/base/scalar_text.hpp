#pragma once

#include <colwire/scalars.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "base/magnitude.hpp"

// Single values as ClickHouse writes them, in columns and in the parameters of types alike.
// Each function returns the end of what it wrote. @pre `max_scalar_text` bytes are writable.

namespace colwire {

inline constexpr std::size_t max_scalar_text = 96;

/// The shortest digits that read back as `value`, with an exponent below 1e-6 and from 1e21.
char* write_float(char* out, double value);
char* write_float(char* out, float value);

/// `unscaled / 10^scale`, without trailing zeros. @pre `scale <= 76`.
char* write_decimal(char* out, const Magnitude& unscaled, unsigned scale);

char* write_uuid(char* out, const Uuid& value);
char* write_ipv4(char* out, std::uint32_t address);
char* write_ipv6(char* out, const Ipv6& address);

/// What one of those writes, as a string.
template <typename... Args>
std::string scalar_text(char* (*write)(char*, Args...), std::type_identity_t<Args>... args) {
  std::array<char, max_scalar_text> text{};
  return {text.data(), write(text.data(), args...)};
}

}  // namespace colwire
