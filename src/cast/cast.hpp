#pragma once

#include <colwire/cast.hpp>
#include <colwire/schema.hpp>
#include <colwire/value.hpp>

#include <cstdint>
#include <span>
#include <utility>

#include "base/time_zone.hpp"
#include "columns/builder.hpp"

// The cast, as the rest of the library calls it.

namespace colwire::casting {

/// When a value must be one that its type can show, and not only one that its bytes can hold. ClickHouse itself
/// stores a Decimal with more digits than its precision, and a date past the year 9999.
enum class Bounds {
  never,         ///< The values were stored in this very type.
  if_converted,  ///< A value that keeps its type is left alone.
  always,        ///< The values come from elsewhere, and their type is only our name for them.
};

/// How much a conversion changes what a value is. A Variant takes the alternative that is nearest.
enum class Distance {
  same_sort,   ///< A number stays a number, and a time a time.
  other_sort,  ///< The meaning stays, as when a date becomes its midnight or its text.
  bare_count,  ///< A time, label or address and the number behind it.
};

struct Policy : CastOptions {
  Policy() = default;
  explicit Policy(CastOptions options, Bounds checked = Bounds::if_converted)
      : CastOptions(std::move(options)), bounds(checked) {}

  Bounds bounds = Bounds::if_converted;
  Distance reach = Distance::bare_count;  ///< The furthest that is allowed.

  TimeZone zone_of(const Type& type) const {
    return TimeZone::load_or_local(type.timezone().empty() ? timezone : type.timezone());
  }
};

/// `cast`, whose errors name the field, and count their rows after `rows_before`.
Column cast_field(const Column& column, const Field& field, const Policy& policy, std::uint64_t rows_before = 0);

/// The same, but the rows for which `gaps` is not 0 get the type's default, whatever they hold. `gaps` may be empty.
Column cast_around_gaps(const Column& column, std::span<const std::uint8_t> gaps, const Field& field,
                        const Policy& policy, std::uint64_t rows_before);

/// `cast` for use inside another conversion. It throws a `Misfit`.
Column convert(const Column& column, const Type& to, const Policy& policy);

/// `values`, with the type's default in the rows for which `gaps` is not 0. Throws a `Misfit` if there is none.
Column fill_gaps(const Column& values, std::span<const std::uint8_t> gaps);

/// `present` in `to`, with NULL in those rows. @pre `present` has only the other rows, and is not Nullable.
Column convert_between_nulls(const Column& present, std::span<const std::uint8_t> gaps, const Type& to,
                             const Policy& policy);

/// Appends `value` in the builder's type. If it throws, the row may be half made.
void append_converted(Builder& builder, const Value& value, const CastOptions& options = {});

}  // namespace colwire::casting
