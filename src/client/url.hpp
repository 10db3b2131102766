#pragma once

#include <colwire/client_options.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace colwire::client {

/// `host:port`.
std::string to_string(const Endpoint& endpoint);

/// Nothing if a `%` lacks its two hex digits.
std::optional<std::string> try_percent_decode(std::string_view text);

}  // namespace colwire::client
