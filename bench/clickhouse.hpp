#pragma once

#include <string>

namespace colwire::bench {

/// The answer to `sql` from the server that COLWIRE_SERVER names, which works on one thread and must see our files.
/// It goes through libcurl, so that no figure of ClickHouse's depends on the code that it is compared with.
std::string ask_clickhouse(const std::string& sql);

}  // namespace colwire::bench
