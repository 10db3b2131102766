#pragma once

#include <colwire/client.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "client/kept_state.hpp"
#include "client/statement.hpp"
#include "client/watch.hpp"

namespace colwire::client {

/// One query or insert, whatever carries it.
struct Job {
  Statement statement;
  QueryOptions options;  ///< With the client's settings, and an id.
  Watch watch;
  Login login{};
  std::string token{};  ///< In place of the login's user and password.
  std::shared_ptr<const KeptState> kept = std::make_shared<KeptState>();  ///< As it was when the job was made.
  std::shared_ptr<QueryInfo> info = std::make_shared<QueryInfo>();
  std::optional<Block> totals{};
  std::optional<Block> extremes{};
  Source* more_text = nullptr;  ///< What follows the statement's text, over TCP.
  std::uint64_t more_text_bytes = 0;
  std::string raw_format{};  ///< If not empty, its blocks are those of `raw_block`, in this format.
  bool has_own_login = false;
  bool sent = false;       ///< The server may have got enough of it to act on.
  bool was_sent = false;   ///< The same, on a connection that has since been replaced.
  bool succeeded = false;  ///< The server has said so.

  /// The value that the statement, or else the options, or else an earlier SET give a setting.
  std::optional<std::string> setting(const std::string& name) const {
    for (const Settings* settings : {&statement.settings, &options.settings}) {
      if (const auto found = settings->find(name); found != settings->end()) return found->second;
    }
    const Assignment* earlier = kept->find(name);
    return earlier != nullptr ? std::optional(earlier->text) : std::nullopt;
  }

  /// The same for `session_timezone`. Empty if it is put back to the server's zone.
  std::optional<std::string> chosen_timezone() const;

  /// Whether a Boolean setting is on, where `otherwise` is its value if none of those gives one.
  bool is_on(const std::string& name, const std::string& otherwise = "0") const;

  void report(const Progress& progress) const {
    info->progress = progress;
    if (options.on_progress) options.on_progress(progress);
  }
};

/// Completes `options` from the client's. Throws for what no server should be sent.
Job make_job(std::string_view sql, QueryOptions options, const ClientOptions& common,
             std::shared_ptr<const KeptState> kept);

/// `error`, saying that a session would help.
Error needs_session(const Error& error);

/// A random UUID.
std::string random_id();

}  // namespace colwire::client
