#pragma once

#include <string>
#include <vector>

#include "client/http_request.hpp"
#include "client/job.hpp"

// External tables, and parameters that are too large for a URL, travel in a multipart form.

namespace colwire::client {

/// A server takes no longer value, in a URL or a form, unless `http_max_field_value_size` is raised.
inline constexpr std::size_t most_field_bytes = 128'000;

/// Whether the job's parameters, or its tables, should go in a form beside these arguments.
bool wants_form(const Job& job, const Settings& arguments);

/// Beside a form, a server passes over a setting whose name ends as the options of an external table do.
bool is_lost_beside_form(std::string_view name);

/// Moves the body of `request` and its parameters into a form, with the job's tables.
void make_form(HttpRequest& request, const Job& job, const EncodeOptions& encoding);

}  // namespace colwire::client
