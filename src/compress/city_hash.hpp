#pragma once

#include <cstdint>
#include <string_view>

namespace colwire {

/// Laid out as on the wire.
struct Hash128 {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Hash128&) const = default;
};

/// CityHash128 as of version 1.0.2, where ClickHouse froze it; later versions give other results. It hashes `head`
/// followed by `tail`, which need not be neighbours in memory. @pre `head` has 8 to 16 bytes.
Hash128 city_hash128(std::string_view head, std::string_view tail);

}  // namespace colwire
