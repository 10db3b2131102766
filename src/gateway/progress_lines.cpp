#include "gateway/progress_lines.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/split.hpp"
#include "framing/bodies.hpp"
#include "framing/names.hpp"

namespace colwire::gateway {
namespace {

/// A server passes on the bytes of a name, even if they are not UTF-8.
std::string quoted_name(std::string_view text) {
  Buffer quoted;
  framing::append_json_string(text, quoted);
  return std::string(quoted.view());
}

}  // namespace

// JSON escapes the line ends in its strings, so each one here ends a row.
void ProgressLines::write(std::string_view rows) {
  const std::string start = fmt::format(R"({{"{}":)", key_);
  std::string lines;
  while (!rows.empty()) {
    if (is_between_lines_) lines += start;
    const std::size_t size = rows.size();
    const std::string_view row = take_until(rows, '\n');
    is_between_lines_ = row.size() < size;
    lines.append(row).append(is_between_lines_ ? "}\n" : "");
  }
  out_->write(lines);
}

void ProgressLines::write_meta(const Schema& schema) {
  std::string columns;
  for (const Field& field : schema) {
    columns += fmt::format(R"({}{{"name":{},"type":{}}})", columns.empty() ? "" : ",", quoted_name(field.name),
                           quoted_name(field.type.name()));
  }
  write_line("meta", '[' + columns + ']');
  has_meta_ = true;
}

void ProgressLines::write_progress(Progress progress) {
  for (const framing::Counter& counter : framing::counters) {
    if (counter.final) progress.*counter.member = 0;
  }
  Buffer json;
  framing::append_body(progress, json);
  write_line("progress", json.view());
}

void ProgressLines::write_counts(const QueryInfo& info) {
  if (const auto rows = info.rows_before_limit) write_line("rows_before_limit_at_least", std::to_string(*rows));
  if (const auto rows = info.rows_before_aggregation) write_line("rows_before_aggregation", std::to_string(*rows));
}

void ProgressLines::write_exception(std::string_view message) {
  if (!has_meta_) write_meta({});
  write_line("exception", json_string(message));
}

void ProgressLines::write_line(std::string_view key, std::string_view json) {
  out_->write(fmt::format("{{\"{}\":{}}}\n", key, json));
}

}  // namespace colwire::gateway
