#pragma once

#include <cstdint>

// What each revision adds to the TCP protocol's packets. The gates inside blocks are in native/revision.hpp.

namespace colwire::tcp {

/// Each enumerator is the first revision that has the feature.
enum class Feature : std::uint64_t {
  client_info = 54032,
  server_timezone = 54058,
  quota_key = 54060,
  display_name = 54372,
  version_patch = 54401,
  written_progress = 54420,
  settings_as_strings = 54429,
  custom_settings = 54441,  ///< No gate of the protocol: the first revision whose servers all know that flag.
  interserver_secret = 54441,
  trace_context = 54442,
  distributed_depth = 54448,
  query_start_time = 54449,
  parallel_replicas = 54453,
  addendum = 54458,
  parameters = 54459,
  elapsed_progress = 54460,
  password_rules = 54461,
  nonce = 54462,
  total_bytes_progress = 54463,
  session_timezone = 54464,
  rows_before_aggregation = 54469,
  chunking = 54470,
  parallel_replicas_version = 54471,
  external_roles = 54472,
  server_settings = 54474,
  script_position = 54475,
  jwt = 54476,
  query_plan_version = 54477,
  cluster_function_version = 54479,
  compressed_side_packets = 54481,
  client_agent = 54485,
  internal_flag = 54486,
  current_roles = 54488,
  zstd_by_default = 54489,  ///< No gate of the protocol: the last server known to default to LZ4 has 54488.
};

constexpr bool has(std::uint64_t revision, Feature feature) { return revision >= static_cast<std::uint64_t>(feature); }

}  // namespace colwire::tcp
