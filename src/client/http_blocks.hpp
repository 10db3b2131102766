#pragma once

#include <colwire/io.hpp>

#include <cstdint>
#include <memory>

#include "client/http_response.hpp"

// Blocks out of an HTTP response, which must outlive them.

namespace colwire::client {

/// The `client_protocol_version` to ask for. It keeps DateTime's zone, LowCardinality and the versions of aggregate
/// states. Every server that knows the parameter has reached it, and the first bytes show whether it was honoured.
/// Of a later one they would not: a server lowers it to its own without saying so.
inline constexpr std::uint64_t http_revision = 54453;

/// From `FORMAT Native` at `http_revision` or at 0.
std::unique_ptr<BlockSource> native_blocks(HttpResponse& response, const Limits& limits, std::string server_version);

/// From TSVWithNamesAndTypes with CRLF line ends, for totals and extremes, which no binary format carries.
std::unique_ptr<BlockSource> text_blocks(HttpResponse& response, const QueryInfo& info, const Limits& limits);

}  // namespace colwire::client
