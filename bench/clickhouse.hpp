#pragma once

#include <string>

// The server that COLWIRE_SERVER names. It must see our files.

namespace colwire::bench {

/// The answer to `sql`, computed on one thread. It goes through libcurl, so that no figure of ClickHouse's depends
/// on the code that it is compared with.
std::string ask_clickhouse(const std::string& sql);

/// HOST:PORT.
std::string tcp_address();

}  // namespace colwire::bench
