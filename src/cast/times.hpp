#pragma once

#include <colwire/type.hpp>

#include <cstdint>
#include <optional>

namespace colwire::casting {

/// The step in which a type counts time. Nothing for other types, and for intervals of months.
std::optional<std::int64_t> nanoseconds_per_tick(const Type& type);

}  // namespace colwire::casting
