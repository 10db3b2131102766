#include "client/http_blocks.hpp"
namespace colwire::client {
std::unique_ptr<BlockSource> text_blocks(HttpResponse&, const QueryInfo&, const Limits&) {
  fail(ErrorCode::unsupported, "totals and extremes need the TCP protocol; use clickhouse://");
}
}  // namespace colwire::client
