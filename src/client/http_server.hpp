#pragma once

#include <string>
#include <vector>

#include "client/http_channel.hpp"
#include "client/http_response.hpp"

namespace colwire::client {

/// It reads no rows, so no limit that a user may set makes it fail.
inline constexpr std::string_view no_operation = "EXISTS TABLE system.one";

/// A server as an HTTP client must get to know it, having no handshake: by queries of its own.
class HttpServer {
 public:
  struct Answer {
    std::vector<Block> blocks;
    std::string timezone;  ///< Empty if the response names none.
  };

  HttpServer(const Destination& destination, const Job& job);

  HttpChannel& channel() { return channel_; }
  const HttpChannel& channel() const { return channel_; }

  /// Learns all that follows, under the `profile` that a SET chose, if any.
  Task<> introduce(Deadline patience, Watch& watch);
  Settings profile_argument;

  const ServerInfo& info() const { return info_; }
  bool compresses() const { return compresses_; }

  /// The user's value of a setting that `introduce` asks about, or "0".
  std::string own_setting(const std::string& name) const;

  /// For one of those: whether the server has it, and the user may change it.
  bool may_set(const std::string& name) const;

  /// A proxy has dropped or changed an argument of ours, and so may drop others.
  bool is_filtered() const { return is_filtered_; }

  /// Those of the settings in `arguments` that do not reach the server as they are.
  Task<std::vector<std::string>> dropped(const Settings& arguments, Deadline patience, Watch& watch);

  /// A query with a small result, which does no harm if it arrives twice.
  Task<Answer> ask(std::string_view sql, Settings arguments, Deadline patience, Watch& watch);
  Task<Answer> ask(HttpRequest request, Deadline patience, Watch& watch);

  DecodeOptions decoding() const { return {.limits = options_->limits, .server_version = info_.version}; }
  EncodeOptions encoding(const Job& job) const {
    return {.timezone = job.info->timezone, .server_version = info_.version};
  }

 private:
  Task<> read_introduction(Deadline patience, Watch& watch);

  const ClientOptions* options_;
  HttpChannel channel_;
  ServerInfo info_;
  Settings profile_;
  bool compresses_;
  bool is_filtered_ = false;
};

}  // namespace colwire::client
