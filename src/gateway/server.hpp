#pragma once

#include <functional>
#include <stop_token>

#include "gateway/http.hpp"
#include "gateway/metrics.hpp"

namespace colwire::gateway {

/// Answers the request that a connection has just read. A `Failure` that it throws before it has started a response
/// is sent as plain text. It runs on many threads at once.
using Handler = std::function<void(HttpConnection&)>;

/// Gives each connection a thread, and logs and counts each request. After `stop` it closes the port, and returns
/// when the last request has ended.
void run_server(Listener listener, const Options& options, const Handler& handler, Metrics& metrics,
                const std::stop_token& stop);

}  // namespace colwire::gateway
