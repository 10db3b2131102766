#pragma once

#include <colwire/client.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/ascii.hpp"
#include "client/statement.hpp"
#include "client/watch.hpp"

namespace colwire::client {

/// One query or insert, whatever carries it.
struct Job {
  Statement statement;
  QueryOptions options;  ///< With all settings, escaped parameters and an id.
  Watch watch;
  Login login{};
  std::shared_ptr<QueryInfo> info = std::make_shared<QueryInfo>();
  std::optional<Block> totals{};
  std::optional<Block> extremes{};

  /// What an insert writes to, unless the caller gave a whole statement. The table is quoted.
  std::string table{};
  std::vector<std::string> columns{};

  /// The value that the statement, or else the options, give a setting.
  std::optional<std::string> setting(const std::string& name) const {
    for (const Settings* settings : {&statement.settings, &options.settings}) {
      if (const auto found = settings->find(name); found != settings->end()) return found->second;
    }
    return std::nullopt;
  }

  void report(const Progress& progress) const {
    info->progress = progress;
    if (options.on_progress) options.on_progress(progress);
  }
};

/// A logged-in link to one server, which runs one job at a time. Each job ends with `release`, whatever happened.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual const ServerInfo& server() const = 0;

  /// Throws if the connection has died while it was idle.
  virtual void check_alive(Watch& watch) = 0;

  /// The first block tells the schema, if the statement has a result.
  virtual void start_query(Job& job) = 0;
  virtual std::optional<Block> next_block(Job& job) = 0;

  virtual Schema start_insert(Job& job) = 0;
  virtual void write_block(Job& job, const Block& block) = 0;
  virtual void finish_insert(Job& job) = 0;

  /// Stops the job on the server unless it has ended. True if the connection can take another.
  virtual bool release(Job& job) = 0;
};

/// Logs in for `job`. `options` must outlive the connection. The endpoint has a port.
std::unique_ptr<Connection> connect_tcp(const Endpoint& endpoint, const ClientOptions& options, Job& job);
std::unique_ptr<Connection> connect_http(const Endpoint& endpoint, const ClientOptions& options, Job& job);

/// How long stopping a query may hold up its caller.
inline constexpr std::chrono::milliseconds cancel_timeout{2000};

/// For the value of a Boolean setting.
inline bool is_on(std::string_view value) { return value == "1" || equal_ignoring_case(value, "true"); }

/// A random UUID.
std::string random_id();

/// `host:port`.
std::string to_string(const Endpoint& endpoint);

}  // namespace colwire::client
