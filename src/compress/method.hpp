#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"
#include "base/cursor.hpp"

namespace colwire {

/// The method byte of a compression frame. Only those that need code of their own are named; method.cpp has them all.
enum class Method : std::uint8_t { none = 0x02, lz4 = 0x82, zstd = 0x90, multiple = 0x91, quantized = 0x9e };

/// Reads a frame's `body`, which claims to hold `size` bytes, into `out`, which starts empty. Body and size are both
/// untrusted: a decoder allocates only as much as the body could really expand to. The caller checks that all of the
/// body was read and that the claim was true.
using ColumnDecoder = void(Cursor& body, std::size_t size, Buffer& out);

/// The name in a `CODEC` clause, or empty for a byte that ClickHouse never assigned.
std::string_view method_name(Method method);

/// Throws `unsupported` for a codec that colwire does not read. @pre `method_name` knows it, and `Method` does not.
ColumnDecoder& column_decoder(Method method);

}  // namespace colwire
