#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace colwire {

/// All that fit in 64 bits.
inline constexpr auto powers_of_ten = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

}  // namespace colwire
