#pragma once

#include <colwire/client.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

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

  /// The value that the statement, or else the options, give a setting.
  std::optional<std::string> setting(const std::string& name) const {
    for (const Settings* settings : {&statement.settings, &options.settings}) {
      if (const auto found = settings->find(name); found != settings->end()) return found->second;
    }
    return std::nullopt;
  }

  /// Whether a Boolean setting is on, where `otherwise` is its value if neither gives one.
  bool is_on(const std::string& name, const std::string& otherwise = "0") const;

  void report(const Progress& progress) const {
    info->progress = progress;
    if (options.on_progress) options.on_progress(progress);
  }
};

/// Completes `options` from the client's. Throws for what no server should be sent.
Job make_job(std::string_view sql, QueryOptions options, const ClientOptions& common);

/// A random UUID.
std::string random_id();

}  // namespace colwire::client
