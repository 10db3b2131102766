#pragma once

#include <cstdint>
#include <string_view>

namespace colwire {

/// The method byte of a compression frame. A value from the wire may be none of these.
enum class Method : std::uint8_t {
  none = 0x02,
  lz4 = 0x82,
  zstd = 0x90,
  multiple = 0x91,
  delta = 0x92,
  t64 = 0x93,
  double_delta = 0x94,
  gorilla = 0x95,
  aes_128 = 0x96,
  aes_256 = 0x97,
  fpc = 0x98,
  deflate_qpl = 0x99,
  gcd = 0x9a,
  zstd_qpl = 0x9b,
  alp = 0x9c,
  sz3 = 0x9d,
  quantized = 0x9e,
  zxc = 0x9f,
};

/// The name in a `CODEC` clause, or empty for a byte that ClickHouse never assigned.
std::string_view method_name(Method method);

}  // namespace colwire
