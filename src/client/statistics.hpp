#pragma once

#include <colwire/client.hpp>
#include <colwire/formats.hpp>

namespace colwire::client {

/// What JSON and JSONCompact say after the rows of a query that has ended.
inline formats::Statistics statistics_of(const QueryInfo& info) {
  return {std::chrono::nanoseconds(info.progress.elapsed_ns), info.progress.read_rows, info.progress.read_bytes,
          info.rows_before_limit, info.rows_before_aggregation};
}

}  // namespace colwire::client
