#include "client/hosts.hpp"

#include <algorithm>

namespace colwire::client {

std::vector<std::size_t> Hosts::next_order() {
  const std::size_t count = avoided_until_.size();
  std::vector<std::size_t> order(count);
  for (std::size_t i = 0; i < count; ++i) order[i] = (first_ + i) % count;
  std::stable_partition(order.begin(), order.end(),
                        [&, now = Clock::now()](std::size_t host) { return avoided_until_[host] <= now; });
  if (balance_ == Balance::round_robin) first_ = order.front() + 1;
  return order;
}

void Hosts::note_success(std::size_t host) {
  avoided_until_[host] = {};
  first_ = balance_ == Balance::failover ? host : host + 1;
}

void Hosts::note_failure(std::size_t host) { avoided_until_[host] = Clock::now() + std::chrono::seconds(30); }

}  // namespace colwire::client
