#pragma once

#include <string>
#include <vector>

#include "gateway/http.hpp"

namespace colwire::gateway {

/// Which web pages may use the gateway. Immutable.
class Origins {
 public:
  /// Each name is `scheme://host[:port]`, or `*`. `loopback` says that only this machine can reach the gateway.
  Origins(std::vector<std::string> names, bool loopback);

  /// Refuses a request from another page, and adds the CORS headers for one that is named. Leaving those out would
  /// not do: a browser sends a plain POST first, and looks at them afterwards.
  void admit(HttpConnection& http) const;

 private:
  std::vector<std::string> names_;
  bool loopback_;
};

}  // namespace colwire::gateway
