#pragma once

#include <colwire/limits.hpp>
#include <colwire/type.hpp>

#include "base/buffer.hpp"
#include "base/cursor.hpp"
#include "base/input.hpp"

// ClickHouse's binary encoding of types. It has no length of its own, and no encoding is the start of another.

namespace colwire {

void write_binary_type(const Type& type, Buffer& out);

Task<Type> read_binary_type(Input& in, const Limits& limits);
Type read_binary_type(Cursor& in, const Limits& limits);

}  // namespace colwire
