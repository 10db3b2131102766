#pragma once

#include <colwire/framing.hpp>

#include <array>
#include <cstdint>
#include <string_view>

// The words of the packets, shared by the decoder and the encoder.

namespace colwire::framing {

/// In the order of `Payload::Kind`.
inline constexpr std::array<std::string_view, 3> payload_names{"data", "totals", "extremes"};

struct Counter {
  std::string_view name;
  std::uint64_t Progress::*member;
  bool final;  ///< Only the packet that ends a successful stream has it.
};

/// In the order in which the server writes them.
inline constexpr std::array<Counter, 9> counters{{
    {"read_rows", &Progress::read_rows, false},
    {"read_bytes", &Progress::read_bytes, false},
    {"written_rows", &Progress::written_rows, false},
    {"written_bytes", &Progress::written_bytes, false},
    {"total_rows_to_read", &Progress::total_rows_to_read, false},
    {"result_rows", &Progress::result_rows, true},
    {"result_bytes", &Progress::result_bytes, true},
    {"elapsed_ns", &Progress::elapsed_ns, false},
    {"memory_usage", &Progress::memory_usage, true},
}};

/// The `payload` parameter of a Content-Type, in lower case, or nothing.
std::string payload_parameter(std::string_view content_type_header);

}  // namespace colwire::framing
