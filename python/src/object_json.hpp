#pragma once

#include "base/buffer.hpp"
#include "object_scalars.hpp"

namespace colwire::python {

/// Appends `object` as JSON text. Values that JSON lacks are written as ClickHouse writes them, and times in UTC.
void write_json(nb::handle object, const Scalars& scalars, std::uint64_t depth_left, Buffer& out);

}  // namespace colwire::python
