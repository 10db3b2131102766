#pragma once

#include <string_view>

#include "gateway/http.hpp"

// One JSON object a line, on standard error. Thread-safe.

namespace colwire::gateway {

/// For the request that has just ended. It leaves out the query and the URL's parameters, which may hold secrets.
void log_request(HttpConnection& http);

void log_problem(std::string_view message);

}  // namespace colwire::gateway
