#pragma once

#include <colwire/error.hpp>

#include <arrow-adbc/adbc.h>
#include <fmt/core.h>

#include <exception>
#include <stdexcept>
#include <string>

// From exceptions to ADBC's errors.

namespace colwire::adbc {

/// An error whose status does not follow from an `ErrorCode`.
struct Refusal : std::runtime_error {
  Refusal(AdbcStatusCode code, const std::string& message, int number = 0)
      : runtime_error(message), status(code), server_code(number) {}

  AdbcStatusCode status;
  int server_code;
};

template <typename... Args>
[[noreturn]] void refuse(AdbcStatusCode status, fmt::format_string<const Args&...> format, const Args&... args) {
  throw Refusal(status, fmt::format(format, args...));
}

template <typename T>
T* required(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse(ADBC_STATUS_INVALID_ARGUMENT, "{} is NULL", name);
  return pointer;
}

/// `error` under another status.
Refusal refusal_of(const Error& error, AdbcStatusCode status);

/// The status of what was thrown. Its message goes into `error`, unless that is null.
AdbcStatusCode report(const std::exception_ptr& thrown, AdbcError* error) noexcept;

}  // namespace colwire::adbc
