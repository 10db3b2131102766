#pragma once

#include <colwire/client.hpp>

#include <cstdint>
#include <string_view>

namespace colwire::detail {

/// What the gateway needs of a client, and the API does not offer.
struct ClientInternals {
  /// Runs an INSERT whose text is `start` followed by the `size` bytes of `rest`, which are never in memory together.
  /// The server parses the data, once it has all of it. @pre The transport is TCP, and `start` reaches into the data.
  static QueryInfo execute_long(const Client& client, std::string_view start, Source& rest, std::uint64_t size,
                                QueryOptions options);
};

}  // namespace colwire::detail
