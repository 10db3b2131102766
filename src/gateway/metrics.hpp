#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "gateway/http.hpp"

namespace colwire::gateway {

/// What `/metrics` shows. Thread-safe.
class Metrics {
 public:
  using Number = std::atomic<std::uint64_t>;

  /// Adds one to a gauge for as long as it lives.
  class Presence {
   public:
    explicit Presence(Number& gauge) : gauge_(&gauge) { ++gauge; }
    Presence(const Presence&) = delete;
    Presence& operator=(const Presence&) = delete;
    ~Presence() { --*gauge_; }

   private:
    Number* gauge_;
  };

  void count(const Outcome& outcome);

  /// In Prometheus's text format.
  std::string text() const;

  Number open_connections = 0;
  Number refused_connections = 0;
  Number running_queries = 0;
  Number sessions = 0;

 private:
  static constexpr std::array bucket_seconds{0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0, 300.0};

  mutable std::mutex mutex_;
  std::map<int, std::uint64_t> by_status_;
  std::array<std::uint64_t, bucket_seconds.size()> buckets_{};
  std::uint64_t requests_ = 0;
  double seconds_ = 0;
  std::uint64_t failed_ = 0;
  std::uint64_t incomplete_ = 0;
  std::uint64_t received_bytes_ = 0;
  std::uint64_t sent_bytes_ = 0;
};

}  // namespace colwire::gateway
