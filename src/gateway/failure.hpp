#pragma once

#include <fmt/core.h>

#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

namespace colwire::gateway {

/// One of ClickHouse's error codes, and the HTTP status that goes with it.
struct Cause {
  int code = 0;
  std::string_view name{};  ///< Empty if the gateway does not know it.
  int status = 500;
};

/// What the gateway itself refuses requests for.
namespace cause {
inline constexpr Cause bad_request{36, "BAD_ARGUMENTS", 400};
inline constexpr Cause no_such_path{36, "BAD_ARGUMENTS", 404};
inline constexpr Cause wrong_method{36, "BAD_ARGUMENTS", 405};
inline constexpr Cause too_large{36, "BAD_ARGUMENTS", 413};
inline constexpr Cause head_too_large{36, "BAD_ARGUMENTS", 431};
inline constexpr Cause unsupported{48, "NOT_IMPLEMENTED", 501};
inline constexpr Cause table_exists{57, "TABLE_ALREADY_EXISTS", 500};
inline constexpr Cause unknown_format{73, "UNKNOWN_FORMAT", 404};
inline constexpr Cause bad_data{117, "INCORRECT_DATA", 400};
inline constexpr Cause read_only{164, "READONLY", 500};
inline constexpr Cause no_room{202, "TOO_MANY_SIMULTANEOUS_QUERIES", 503};
inline constexpr Cause client_silent{209, "SOCKET_TIMEOUT", 408};
inline constexpr Cause upstream_silent{209, "SOCKET_TIMEOUT", 504};
inline constexpr Cause upstream_lost{210, "NETWORK_ERROR", 502};
inline constexpr Cause no_session{372, "SESSION_NOT_FOUND", 500};
inline constexpr Cause session_locked{373, "SESSION_IS_LOCKED", 500};
inline constexpr Cause bad_session_timeout{374, "INVALID_SESSION_TIMEOUT", 500};
inline constexpr Cause no_length{381, "HTTP_LENGTH_REQUIRED", 411};
inline constexpr Cause shutting_down{394, "QUERY_WAS_CANCELLED", 503};
inline constexpr Cause forbidden{497, "ACCESS_DENIED", 403};
inline constexpr Cause internal{1001, "STD_EXCEPTION", 500};
}  // namespace cause

/// Why a request failed, as its client is told.
struct Failure : std::exception {
  Failure(Cause why, std::string message) : cause(why), text(std::move(message)) {}

  /// For any exception but `ClientLost`.
  static Failure from(const std::exception& error);

  /// As ClickHouse words it: `Code: 60. DB::Exception: ... (UNKNOWN_TABLE)`, and the version if there is one.
  std::string message() const;
  const char* what() const noexcept override { return text.c_str(); }

  Cause cause;
  std::string text;
  bool from_server = false;  ///< Then `text` already starts with the code.
  std::string version{};
};

template <typename... Args>
[[noreturn]] void refuse(Cause cause, fmt::format_string<const Args&...> format, const Args&... args) {
  throw Failure(cause, fmt::vformat(format, fmt::make_format_args(args...)));
}

/// The connection to the client is of no more use, and nothing more may be written to it.
struct ClientLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace colwire::gateway
