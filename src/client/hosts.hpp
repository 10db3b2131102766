#pragma once

#include <colwire/client_options.hpp>

#include <cstddef>
#include <vector>

#include "client/watch.hpp"

namespace colwire::client {

/// Chooses among a client's endpoints, by their indexes.
class Hosts {
 public:
  Hosts(std::size_t count, Balance balance) : balance_(balance), avoided_until_(count) {}

  /// All of them, in the order in which the next query is to try them.
  std::vector<std::size_t> next_order();

  void note_success(std::size_t host);
  void note_failure(std::size_t host);

 private:
  Balance balance_;
  std::size_t first_ = 0;
  std::vector<Clock::time_point> avoided_until_;
};

}  // namespace colwire::client
