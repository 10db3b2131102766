#pragma once

#include <colwire/column.hpp>

#include <cstdint>
#include <optional>

namespace colwire::arrow {

/// The step in which a type counts time. Types of one sort convert into each other.
struct Tick {
  bool instant = false;  ///< Since 1970, rather than a length of time.
  std::int64_t nanoseconds = 0;
};

/// Nothing for a type that is not a time, and for intervals of months, which have no fixed length.
std::optional<Tick> tick_of(const Type& type);

/// Fixed-width values or strings as another such type. What does not fit exactly is an `ErrorCode::type_mismatch`.
/// ClickHouse itself lets a Decimal have more digits than its precision, and a Time more than 999 hours:
/// `any_stored` allows whatever the type's integer holds.
Column cast(const Column& values, const Type& to, bool any_stored = false);

}  // namespace colwire::arrow
