#pragma once

#include <colwire/client.hpp>

#include <map>
#include <mutex>
#include <string>

#include "gateway/request.hpp"

namespace colwire::gateway {

/// The values that the upstream gives a user's format settings, by its version and the user's profile. Thread-safe.
class FormatDefaults {
 public:
  /// Of each setting that stands for one of colwire's options. It asks through `client` unless it has done so lately
  /// for this login, and throws if that is refused.
  Settings of(const Client& client, const QueryRequest& request);

 private:
  struct Known {
    Settings settings;
    Clock::time_point expiry;
  };

  std::mutex mutex_;
  std::map<std::string, Known> known_;
};

}  // namespace colwire::gateway
