#pragma once

#include <memory>

#include "client/pool.hpp"

namespace colwire::client {

/// Who waits while an unfinished job is stopped on its server.
enum class Waiter {
  caller,

  /// One thread for the whole process, which runs only while there is such work. The program's exit waits for it.
  background,
};

/// Ends `job`, and gives its connection and its turn back to the pool.
void part(std::unique_ptr<Pool::Lease> lease, const Job& job, Waiter waiter) noexcept;

}  // namespace colwire::client
