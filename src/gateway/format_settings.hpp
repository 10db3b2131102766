#pragma once

#include <colwire/formats.hpp>

#include "gateway/request.hpp"

// The gateway writes and reads the formats, so their settings are its to keep. It refuses those that it cannot.

namespace colwire::gateway {

/// Whether an output format has its progress among its rows. Then `output_options` are for the rows alone.
bool has_progress_lines(std::string_view format_name);

/// Also refuses a format that the request's framing cannot carry.
formats::OutputOptions output_options(const QueryRequest& request);

/// Refuses a result whose names would put invalid UTF-8 into JSONEachPacketString.
void check_header(const Schema& schema, const formats::Format& format, Framing framing);

/// For the data of an INSERT, or of an external table.
formats::InputOptions input_options(const Settings& settings, std::string_view format_name);

}  // namespace colwire::gateway
