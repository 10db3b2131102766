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

/// `name: value`. Throws for a value that would end the line, and does not repeat it.
std::string header_line(std::string_view name, std::string_view value);

/// A variable of the environment, or empty.
std::string variable(const char* name);

/// For a URL that names none.
std::string default_user();

}  // namespace colwire::client
