#pragma once

#include "gateway/request.hpp"
#include "gateway/response.hpp"

namespace colwire::gateway {

/// Reads an INSERT's data as it arrives, and sends it on in blocks. Returns the final counters.
Progress stream_insert(const Client& client, QueryRequest& request, Response& response, const Limits& limits);

}  // namespace colwire::gateway
