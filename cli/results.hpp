#pragma once

#include <colwire/client.hpp>
#include <colwire/sql.hpp>

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "output.hpp"
#include "progress.hpp"

namespace colwire::cli {

/// The progress line, for the thread that receives and the one that writes.
struct SharedLine {
  void wipe() {
    const std::scoped_lock lock(mutex);
    line.wipe();
  }

  std::mutex mutex;
  ProgressLine line{true};
  std::atomic<bool> has_write_failed = false;
};

/// Where the results of a command's statements go. As text on standard output, each follows the last. A file or a
/// binary stream is one table, so there they must have the same columns and format, and their rows are joined.
class Results {
 public:
  Results(std::string to, OutputArguments output) : to_(std::move(to)), output_(std::move(output)) {}

  /// `settings` are those that its statement ran with. The last result completes the output.
  void write(Result& result, const Settings& settings, bool is_last, SharedLine& line);

  /// The format in which the statement's rows are wanted, if it has any and only a server knows that format.
  std::string server_format_for(const sql::StatementInfo& statement) const;

  /// Runs such a statement. Its bytes cannot be joined with others, so it must be the only one with a result.
  void pass_through(const Client& client, std::string_view sql, const std::string& format, QueryOptions options,
                    bool is_last, SharedLine& line);

 private:
  formats::Format format_of(const Result& result) const;
  void open(Result& result, const Settings& settings);
  void check_fits(Result& result, const Settings& settings) const;

  std::string to_;
  OutputArguments output_;

  std::optional<Writer> writer_;
  formats::Format format_{};
  Settings format_settings_;
  QueryInfo info_;  // Of the last result that was written.
  bool has_summary_ = false;
};

}  // namespace colwire::cli
