#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "measure.hpp"

// What is compared with what. docs/performance.md gives the reasons.

namespace colwire::bench {

/// A line of the table.
struct Row {
  std::string id;  ///< OPERATION/SUBJECT, which BENCHMARK_FILTER is matched against.
  std::string label;
  std::optional<double> target;  ///< The least ratio of speeds, or the greatest of costs.
  std::function<Result()> run;
};

using Rows = std::vector<Row>;

void add_native_rows(Rows& rows);
void add_stream_rows(Rows& rows);
void add_text_rows(Rows& rows);
void add_parquet_rows(Rows& rows);
void add_client_rows(Rows& rows);
void add_waiting_rows(Rows& rows);
void add_struct_rows(Rows& rows);
void add_thread_rows(Rows& rows);
void add_growth_rows(Rows& rows);

}  // namespace colwire::bench
