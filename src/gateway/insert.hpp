#pragma once

#include "gateway/request.hpp"
#include "gateway/response.hpp"

namespace colwire::gateway {

/// Runs an INSERT that has data, and returns the final counters.
///
/// Servers differ from colwire, and from each other, in what they make of the same text. So the server itself parses
/// the data wherever TCP allows, which is inside the text of one query. Otherwise colwire reads it, and sends blocks.
Progress run_insert(const Client& client, QueryRequest& request, Response& response, const Options& gateway);

}  // namespace colwire::gateway
