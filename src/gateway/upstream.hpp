#pragma once

#include <colwire/client.hpp>

#include <map>
#include <mutex>
#include <string>

#include "gateway/http.hpp"

namespace colwire::gateway {

/// The server behind the gateway. Thread-safe.
class Upstream {
 public:
  /// `options` must outlive it. Throws if their URL is not one that a gateway can use.
  explicit Upstream(const Options& options);

  /// Runs the query in the request that `http` has read, with that request's login, and sends the response.
  void answer(HttpConnection& http);

 private:
  std::string_view error_name(int code, const Login& login);

  const Options* options_;
  ClientOptions defaults_;
  Client client_;

  std::mutex mutex_;
  std::map<int, std::string> error_names_;
};

}  // namespace colwire::gateway
