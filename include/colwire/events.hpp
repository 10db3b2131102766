#pragma once

#include <colwire/error.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What a server says about a query beside its rows, the same over TCP and in framed HTTP.

#pragma GCC visibility push(default)
namespace colwire {

/// Totals since the query started, never increments. What the server did not send is 0.
struct Progress {
  std::uint64_t read_rows = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t written_rows = 0;
  std::uint64_t written_bytes = 0;
  std::uint64_t total_rows_to_read = 0;   ///< An estimate, which may grow.
  std::uint64_t total_bytes_to_read = 0;  ///< Over TCP only.
  std::uint64_t elapsed_ns = 0;

  // Known only once the query has succeeded.
  std::uint64_t result_rows = 0;
  std::uint64_t result_bytes = 0;
  std::uint64_t memory_usage = 0;  ///< The peak, in bytes.

  friend bool operator==(const Progress&, const Progress&) = default;
};

/// The numbers are the wire's.
enum class LogPriority { unknown, fatal, critical, error, warning, notice, information, debug, trace, test };

/// ClickHouse's spelling: "Fatal", "Information", ...
std::string_view to_string(LogPriority priority);

/// One line of the server's log, as asked for by the setting `send_logs_level`.
struct LogEntry {
  std::string event_time{};  ///< `YYYY-MM-DD hh:mm:ss.uuuuuu` on the server's clock, in its time zone.
  std::string host_name{};
  std::string query_id{};
  std::uint64_t thread_id = 0;
  LogPriority priority = LogPriority::unknown;
  std::string source{};
  std::string text{};

  friend bool operator==(const LogEntry&, const LogEntry&) = default;
};

/// One of the server's performance counters.
struct ProfileEvent {
  /// Whether a value adds to those before it, or replaces them.
  enum class Kind { increment, gauge };

  std::string host_name{};
  std::string current_time{};   ///< `YYYY-MM-DD hh:mm:ss` on the server's clock, in its time zone.
  std::uint64_t thread_id = 0;  ///< 0 stands for the query as a whole.
  Kind kind = Kind::increment;
  std::string name{};
  std::int64_t value = 0;

  friend bool operator==(const ProfileEvent&, const ProfileEvent&) = default;
};

/// Those that came in one packet.
using ProfileEvents = std::vector<ProfileEvent>;

/// A failure that the server reported.
struct ServerException {
  int code = 0;           ///< 0 if the server gave none.
  std::string message{};  ///< Whole, as over HTTP: `Code: 60. DB::Exception: ...`.

  /// Takes the code from the start of the message, and drops the line end.
  static ServerException from_message(std::string_view message);

  /// An `ErrorCode::server` with this code and message.
  Error to_error() const { return {ErrorCode::server, message, {}, code}; }

  friend bool operator==(const ServerException&, const ServerException&) = default;
};

}  // namespace colwire
#pragma GCC visibility pop
