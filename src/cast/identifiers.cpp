// UUIDs and addresses.

#include <algorithm>

#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "types/make_type.hpp"

namespace colwire::casting {
namespace {

constexpr std::size_t identifier_bytes = 16;
constexpr std::string_view ipv4_in_ipv6("\0\0\0\0\0\0\0\0\0\0\xff\xff", 12);

/// Between a type's own order of 16 bytes and the network's. A UUID is two little-endian halves, and an integer one
/// little-endian whole.
void swap_with_network_order(const Type& type, Buffer& bytes) {
  if (!is_in(type, sort::uuid | sort::integer)) return;
  const std::size_t piece = type.kind() == TypeKind::uuid ? identifier_bytes / 2 : identifier_bytes;
  for (char* at = bytes.data(); at != bytes.end(); at += piece) std::reverse(at, at + piece);
}

Column reordered(const Column& values, const Type& to) {
  Buffer bytes;
  bytes.append(values.bytes());
  swap_with_network_order(values.type(), bytes);
  swap_with_network_order(to, bytes);
  return make_fixed(to, std::move(bytes));
}

}  // namespace

Column same_identifier(const Column& values, const Type& to, const Policy& policy) {
  const Type& from = values.type();
  if (from.kind() == TypeKind::fixed_string) {
    if (from.width() != to.width() || from.width() < identifier_bytes) return parsed(values, to, policy);
    // ClickHouse writes its wide integers into Arrow and Parquet as their little-endian bytes.
    return is_in(to, sort::integer) ? with_type(values, to, {}) : reordered(values, to);
  }
  if (to.kind() == TypeKind::fixed_string && to.width() != identifier_bytes) {
    return same_bytes(printed(values, types::plain(TypeKind::string), policy), to, policy);
  }
  const Type& number = types::plain(TypeKind::uint128);
  if (is_in(to, sort::integer)) return convert(reordered(values, number), to, policy);
  // A narrower integer may as well stand for an IPv4 address.
  if (is_in(from, sort::integer) && from.kind() != number.kind()) fail_types(from, to);
  return reordered(values, to);
}

Column ipv4_to_ipv6(const Column& values, const Type& to, const Policy& /*policy*/) {
  Buffer out;
  for (const std::uint32_t address : values.values<std::uint32_t>()) {
    out.append(ipv4_in_ipv6);
    out.append_fixed(__builtin_bswap32(address));
  }
  return make_fixed(to, std::move(out));
}

Column ipv6_to_ipv4(const Column& values, const Type& to, const Policy& /*policy*/) {
  return make_fixed(to, pack_indexes(values.size(), to.width(), [&](std::size_t row) {
                      const std::string_view address = bytes_at(values, row);
                      if (!address.starts_with(ipv4_in_ipv6)) fail_to_fit(values, row, to);
                      return __builtin_bswap32(load<std::uint32_t>(address.data() + ipv4_in_ipv6.size()));
                    }));
}

}  // namespace colwire::casting
