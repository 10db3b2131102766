#include "gateway/metrics.hpp"

#include <fmt/core.h>

namespace colwire::gateway {

void Metrics::count(const Outcome& outcome) {
  const double seconds = std::chrono::duration<double>(Clock::now() - outcome.start).count();
  const std::lock_guard lock(mutex_);
  ++by_status_[outcome.status];
  for (std::size_t i = 0; i < buckets_.size(); ++i) buckets_[i] += seconds <= bucket_seconds[i] ? 1 : 0;
  ++requests_;
  seconds_ += seconds;
  failed_ += outcome.exception_code != 0 ? 1 : 0;
  incomplete_ += outcome.complete ? 0 : 1;
  received_bytes_ += outcome.received_bytes;
  sent_bytes_ += outcome.sent_bytes;
}

std::string Metrics::text() const {
  std::string text;
  std::string_view family;
  const auto declare = [&](std::string_view name, std::string_view type, std::string_view help) {
    family = name;
    text += fmt::format("# HELP colwire_{0} {1}\n# TYPE colwire_{0} {2}\n", name, help, type);
  };
  const auto sample = [&](std::string_view suffix, auto value) {
    text += fmt::format("colwire_{}{} {}\n", family, suffix, value);
  };
  const auto single = [&](std::string_view name, std::string_view help, std::uint64_t value) {
    declare(name, name.ends_with("_total") ? "counter" : "gauge", help);
    sample("", value);
  };

  const std::lock_guard lock(mutex_);
  single("open_connections", "Connections from clients.", open_connections);
  single("running_queries", "Queries in progress.", running_queries);
  single("sessions", "Sessions that have state.", sessions);
  single("refused_connections_total", "Connections past the limit.", refused_connections);
  single("failed_requests_total", "Requests that ended with an exception, whatever their status.", failed_);
  single("incomplete_responses_total", "Responses that were cut short.", incomplete_);
  single("received_bytes_total", "Bytes in the bodies of finished requests.", received_bytes_);
  single("sent_bytes_total", "Bytes in the bodies of finished responses.", sent_bytes_);

  declare("requests_total", "counter", "Requests by HTTP status, which is 0 if the client left before it.");
  for (const auto& [status, count] : by_status_) sample(fmt::format(R"({{status="{}"}})", status), count);

  declare("request_duration_seconds", "histogram", "From a request's first byte to its response's last.");
  for (std::size_t i = 0; i < buckets_.size(); ++i) {
    sample(fmt::format(R"(_bucket{{le="{}"}})", bucket_seconds[i]), buckets_[i]);
  }
  sample(R"(_bucket{le="+Inf"})", requests_);
  sample("_sum", seconds_);
  sample("_count", requests_);
  return text;
}

}  // namespace colwire::gateway
