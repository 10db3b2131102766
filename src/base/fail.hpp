#pragma once

#include <colwire/error.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace colwire {

/// Out of line, so that a check in a hot loop costs a compare and a cold call.
[[noreturn, gnu::cold]] void throw_error(ErrorCode code, std::optional<std::uint64_t> offset, fmt::string_view format,
                                         fmt::format_args args);

/// Throws an `Error` with no location. Callers further out add what they know with `Error::within`.
template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<const Args&...> format, const Args&... args) {
  throw_error(code, std::nullopt, format, fmt::make_format_args(args...));
}

template <typename... Args>
[[noreturn]] void fail_at(std::uint64_t offset, ErrorCode code, fmt::format_string<const Args&...> format,
                          const Args&... args) {
  throw_error(code, offset, format, fmt::make_format_args(args...));
}

/// Refuses input past a member of `Limits`: "a string of 9 bytes exceeds the limit max_string_bytes = 8".
/// Its advice names that member.
[[noreturn, gnu::cold]] void fail_limit(std::string_view what, std::string_view limit_name, std::uint64_t limit,
                                        std::optional<std::uint64_t> offset = std::nullopt);

/// Another error that keeps the advice of `cause`.
Error rewrapped(const Error& cause, ErrorCode code, std::string reason, Location location = {});

/// Untrusted bytes made fit for a message: quoted, shortened, with controls and invalid UTF-8 escaped.
std::string excerpt(std::string_view bytes);

}  // namespace colwire
