#pragma once

#include <colwire/type.hpp>

#include <cstdint>
#include <optional>

namespace colwire::casting {

/// The step in which a type counts time. Nothing for other types, and for intervals of months.
std::optional<std::int64_t> nanoseconds_per_tick(const Type& type);

/// That, or the months of an interval that has no fixed length. @pre `type` is one of the times.
std::int64_t step_of(const Type& type);

}  // namespace colwire::casting
