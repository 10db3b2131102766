#pragma once

#include <colwire/column.hpp>

#include <cstdint>

#include "cast/cast.hpp"

// Which types convert into which. Nullable, LowCardinality and a Variant or Dynamic on the way in are taken off first.

namespace colwire::casting {

/// A set of the sorts below.
using Sorts = std::uint32_t;

/// Types of one sort convert by the same rules.
namespace sort {
inline constexpr Sorts integer = 1U << 0;  // Bool too.
inline constexpr Sorts decimal = 1U << 1;
inline constexpr Sorts real = 1U << 2;
inline constexpr Sorts day = 1U << 3;
inline constexpr Sorts instant = 1U << 4;
inline constexpr Sorts clock_time = 1U << 5;  // Time and Time64.
inline constexpr Sorts interval = 1U << 6;    // Up to a week.
inline constexpr Sorts months = 1U << 7;      // Longer intervals, which have no fixed length.
inline constexpr Sorts enumeration = 1U << 8;
inline constexpr Sorts ipv4 = 1U << 9;
inline constexpr Sorts ipv6 = 1U << 10;
inline constexpr Sorts uuid = 1U << 11;
inline constexpr Sorts string = 1U << 12;
inline constexpr Sorts fixed_string = 1U << 13;
inline constexpr Sorts state = 1U << 14;
inline constexpr Sorts list = 1U << 15;  // Array and QBit.
inline constexpr Sorts map = 1U << 16;
inline constexpr Sorts tuple = 1U << 17;
inline constexpr Sorts object = 1U << 18;
inline constexpr Sorts variant = 1U << 19;  // Dynamic too.

inline constexpr Sorts duration = clock_time | interval;
inline constexpr Sorts times = day | instant | duration | months;
inline constexpr Sorts texts = string | fixed_string;
inline constexpr Sorts any = ~Sorts{0};
}  // namespace sort

/// Its one sort. A wrapper or `Nothing` has none.
Sorts sort_of(const Type& type);
inline bool is_in(const Type& type, Sorts sorts) { return (sort_of(type) & sorts) != 0; }

/// Converts values, none of which is NULL.
using Conversion = Column(const Column& values, const Type& to, const Policy& policy);

/// Throws a `Misfit` if the pair has none.
Conversion& conversion_for(const Type& from, const Type& to, const Policy& policy);

// numbers.cpp
Conversion same_count, same_amount, to_float, from_float;

// times.cpp
Conversion same_time, start_of_day, day_of_instant;

// identifiers.cpp
Conversion same_identifier, ipv4_to_ipv6, ipv6_to_ipv4;

// texts.cpp
Conversion same_bytes, same_label, printed, parsed;

// composites.cpp
Conversion each_item, each_element, zipped;

// objects.cpp
Conversion each_path, through_json_text;

// variants.cpp
Conversion into_variant;

/// For a Variant or Dynamic: each value by the rule for its own type.
Conversion each_alternative;

}  // namespace colwire::casting
