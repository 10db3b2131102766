#pragma once

#include <colwire/error.hpp>

#include "client/job.hpp"

namespace colwire::client {

/// `error`, which has ended `job`, with its `delivery` and whether it is `transient`.
Error judged(const Error& error, const Job& job);

}  // namespace colwire::client
