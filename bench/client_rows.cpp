// The client's CPU time for a SELECT over TCP.

#include <colwire/client.hpp>

#include <fmt/core.h>

#include <ctime>

#include "clickhouse.hpp"
#include "peers.hpp"
#include "row.hpp"
#include "streams.hpp"

namespace colwire::bench {
namespace {

Result select_against_ch_go(const std::string& compression) {
  const Dataset& data = load("logs");
  fill_tables(data);
  const Client client(fmt::format("clickhouse://{}?compression={}", tcp_address(), compression));
  const auto select = [&] {
    const std::clock_t start = std::clock();
    data.require_checksum(consume(
        client.query("SELECT * FROM colwire_bench SETTINGS max_threads = 1, network_compression_method = 'LZ4'")));
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  return measure({data.bytes.size(), {{"colwire", select}}, selecting_peers(data, compression)}, Quantity::time);
}

}  // namespace

void add_client_rows(Rows& rows) {
  rows.push_back({"select/none", "TCP SELECT of `logs`, client CPU", 0.5, [] { return select_against_ch_go("none"); }});
  rows.push_back(
      {"select/lz4", "TCP SELECT of `logs` with LZ4, client CPU", 0.5, [] { return select_against_ch_go("lz4"); }});
}

}  // namespace colwire::bench
