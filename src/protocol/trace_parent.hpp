#pragma once

#include <cstdint>
#include <string_view>

#include "base/fail.hpp"
#include "base/split.hpp"

namespace colwire {

/// W3C's `traceparent`: the span that a query belongs to.
struct TraceParent {
  /// From `00-<32 hex digits>-<16>-<2>`.
  static TraceParent parse(std::string_view text) {
    const auto hex_at = [text](std::size_t offset, std::size_t size) {
      return parse_number<std::uint64_t>(text.substr(offset, size), 16);
    };
    if (text.size() == 55 && text.starts_with("00-") && text[35] == '-' && text[52] == '-') {
      const auto high = hex_at(3, 16);
      const auto low = hex_at(19, 16);
      const auto span = hex_at(36, 16);
      const auto flags = hex_at(53, 2);
      if (high && low && span && flags) return {*high, *low, *span, static_cast<std::uint8_t>(*flags)};
    }
    fail(ErrorCode::invalid_argument, "expected 00-<32 hex digits>-<16>-<2> for the trace parent, found {}",
         excerpt(text));
  }

  std::uint64_t trace_high = 0;
  std::uint64_t trace_low = 0;
  std::uint64_t span = 0;
  std::uint8_t flags = 0;
};

}  // namespace colwire
