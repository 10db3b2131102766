#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "net/address.hpp"
#include "net/bell.hpp"

namespace colwire::net {

/// `resolve` without blocking. The system's resolver cannot be interrupted, so it runs on a thread that nobody waits
/// for. Lookups of one name that overlap share that thread.
class Lookup {
 public:
  Lookup(const std::string& host, std::uint16_t port);
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup();

  /// Readable once there is a result.
  int descriptor() const { return bell_.descriptor(); }

  /// Nothing until the resolver has answered. Throws as `resolve` does.
  std::optional<std::vector<Address>> result() const;

 private:
  struct Search;
  struct Searches;

  Bell bell_;
  std::shared_ptr<Search> search_;
};

}  // namespace colwire::net
