#pragma once

#include <colwire/native.hpp>

#include <cstdint>

#include "base/fail.hpp"

namespace colwire::native {

/// What blocks gained over time, each with the protocol revision that brought it.
enum class Feature : std::uint64_t {
  block_info = 1,
  datetime_zone = 54337,
  low_cardinality = 54405,
  sum_map_v1 = 54452,
  kind_stacks = 54454,
  bitmap_v1 = 54455,
  sparse = 54465,
  dynamic_v2 = 54473,
  detached = 54478,
  out_of_order_buckets = 54480,
  replicated = 54482,
  sparse_nullable = 54483,
  quantile_deterministic_v1 = 54491,
  string_offsets = 54492,
  uniq_v1 = 54493,
};

constexpr std::uint64_t since(Feature feature) { return static_cast<std::uint64_t>(feature); }

class Revision {
 public:
  explicit Revision(std::uint64_t number) : number_(number) {
    if (number > newest_revision) {
      fail(ErrorCode::unsupported, "revision {} is newer than {}, the newest that this colwire knows", number,
           newest_revision);
    }
  }

  std::uint64_t number() const { return number_; }

  /// Revision 0 is not the oldest peer but no peer: a file, whose types stay as they are.
  bool has_peer() const { return number_ != 0; }

  bool has(Feature feature) const {
    return number_ >= since(feature) || (feature == Feature::low_cardinality && !has_peer());
  }

 private:
  std::uint64_t number_;
};

}  // namespace colwire::native
