#pragma once

#include <colwire/native.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/fail.hpp"
#include "base/split.hpp"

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

/// What changed with no new revision, each with the first release known to have it: 2407 is 24.7.
enum class Change : unsigned {
  variant_mode = 2407,        ///< The word in the prefix of a Variant, and of the one inside a Dynamic.
  shared_variant = 2408,      ///< Before it, a Dynamic names a whole Variant type, and there is no JSON type.
  v1_limit_ignored = 2411,    ///< Before it, the first number of Dynamic and JSON V1 is the most types or paths.
  dynamic_constants = 2508,   ///< Before it, a constant loses its type in a Dynamic or JSON: a date becomes a number.
  any_parameter_name = 2607,  ///< Before it, TCP takes no query parameter that is named like a setting.
};

class ServerVersion {
 public:
  /// From `24.8` or `24.8.4.1`. Empty is unknown, and has every change.
  explicit ServerVersion(std::string_view text = {}) {
    if (text.empty()) return;
    std::string_view rest = text;
    const auto major = parse_number<std::uint16_t>(take_until(rest, '.'));
    const auto minor = parse_number<std::uint8_t>(take_until(rest, '.'));
    if (!major || !minor) {
      fail(ErrorCode::invalid_argument, "expected a server's version such as 24.8, found {}", excerpt(text));
    }
    number_ = *major * 100U + *minor;
  }

  bool is_known() const { return number_.has_value(); }
  bool has(Change change) const { return !number_ || *number_ >= static_cast<unsigned>(change); }

 private:
  std::optional<unsigned> number_;
};

}  // namespace colwire::native
