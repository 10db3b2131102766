#include "native/block_info.hpp"

namespace colwire::native {
namespace {

enum FieldNumber : std::uint64_t { end = 0, is_overflows = 1, bucket = 2, out_of_order_buckets = 3 };

}  // namespace

Task<BlockInfo> read_block_info(Input& in, Revision revision) {
  BlockInfo info;
  while (true) {
    const std::uint64_t start = in.offset();
    const std::uint64_t field = co_await in.varuint();
    if (field == end) co_return info;
    if (field == is_overflows) {
      const auto flag = co_await in.fixed<std::uint8_t>();
      info.is_overflows = flag != 0;
    } else if (field == bucket) {
      info.bucket = co_await in.fixed<std::int32_t>();
    } else if (field != out_of_order_buckets) {
      fail_at(start, ErrorCode::corrupt, "expected a BlockInfo field from 0 to 3, found {}", field);
    } else if (!revision.has(Feature::out_of_order_buckets)) {
      fail_at(start, ErrorCode::corrupt, "found BlockInfo field 3, which needs revision {} or later, not {}",
              since(Feature::out_of_order_buckets), revision.number());
    } else {
      const std::uint64_t count = co_await in.varuint();
      Buffer bytes;
      co_await in.read(bytes, count, sizeof(std::int32_t));
      info.out_of_order_buckets.assign(bytes.as<std::int32_t>().begin(), bytes.as<std::int32_t>().end());
    }
  }
}

void write_block_info(const BlockInfo& info, Revision revision, Output& out) {
  out.varuint(is_overflows);
  out.fixed(info.is_overflows);
  out.varuint(bucket);
  out.fixed(info.bucket);
  if (revision.has(Feature::out_of_order_buckets)) {
    out.varuint(out_of_order_buckets);
    out.varuint(info.out_of_order_buckets.size());
    out.write(bytes_of(info.out_of_order_buckets.data(), info.out_of_order_buckets.size()));
  }
  out.varuint(end);
}

}  // namespace colwire::native
