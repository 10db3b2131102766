#pragma once

#include <colwire/client.hpp>

#include <map>
#include <mutex>
#include <string>

#include "gateway/format_defaults.hpp"
#include "gateway/http.hpp"
#include "gateway/sessions.hpp"

namespace colwire::gateway {

class Response;

/// The server behind the gateway. Thread-safe.
class Upstream {
 public:
  /// Both must outlive it. Throws if the URL is not one that a gateway can use.
  Upstream(const Options& options, Metrics& metrics);

  /// Runs the query in the request that `http` has read, with that request's login, and sends the response.
  void answer(HttpConnection& http);

 private:
  Progress run(QueryRequest& request, Sessions::Turn& turn, Response& response);
  std::string_view error_name(int code, const QueryRequest& request);

  const Options* options_;
  ClientOptions defaults_;
  Client client_;  // For all requests but those of sessions that have state.
  FormatDefaults format_defaults_;
  Sessions sessions_;

  std::mutex mutex_;
  std::map<int, std::string> error_names_;
};

}  // namespace colwire::gateway
