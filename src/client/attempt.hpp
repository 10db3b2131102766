#pragma once

#include <colwire/error.hpp>

#include <optional>

#include "base/task.hpp"

namespace colwire::client {

/// Awaits `task`, and gives its `Error` if it throws one. A handler could not await what is to be done about it.
inline Task<std::optional<Error>> attempt(Task<> task) {
  try {
    co_await task;
  } catch (const Error& error) {
    co_return error;
  }
  co_return std::nullopt;
}

}  // namespace colwire::client
