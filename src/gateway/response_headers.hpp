#pragma once

#include <string_view>

#include "gateway/http.hpp"

namespace colwire::gateway {

/// The value of the setting `http_response_headers`: `{'Name': 'value', ...}`, or nothing.
/// Anyone can make a link that has it, so it is refused for a header on which the protocol or a browser's safety rests.
Headers parse_response_headers(std::string_view setting);

}  // namespace colwire::gateway
