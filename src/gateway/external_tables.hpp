#pragma once

#include <colwire/client.hpp>

#include "gateway/request.hpp"

namespace colwire::gateway {

/// Turns the files of the request's form into its `options.external_tables`. Together they may take as much memory as
/// one block.
void read_external_tables(const Client& client, QueryRequest& request, const Limits& limits);

}  // namespace colwire::gateway
