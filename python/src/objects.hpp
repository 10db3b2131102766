#pragma once

#include <colwire/cast.hpp>

#include "interpreter.hpp"

// Python's objects as columns. Each object is kept as the nearest value that ClickHouse has, and `cast` does the rest.
// Call these with the GIL.

namespace colwire::python {

/// What an object means where Python leaves it open.
struct ObjectMeaning {
  /// As in pandas. A NaN still goes as itself into a float that cannot be NULL.
  bool nan_is_null = false;

  /// A datetime without a zone is a time on the clock of the type's zone. Otherwise it is UTC, as in Arrow.
  bool naive_is_wall_clock = false;

  /// As when pyarrow converts a frame's objects, pandas' times count microseconds whatever their `unit`. Otherwise one
  /// of another unit fits no integer, since in its frame it would give another count.
  bool ignores_pandas_unit = false;
};

/// The items of a sequence, ready to be cast to `target`, which says whether a dict is a Map, a Tuple or JSON.
/// It throws a `Misfit`.
Column unconverted_objects(nb::handle sequence, const Type& target, const ObjectMeaning& meaning, const Limits& limits);

/// The same, cast.
Column column_of(nb::handle sequence, const Type& type, const CastOptions& options, const ObjectMeaning& meaning = {});

/// The type for a new column that holds the items.
Type type_for_objects(nb::handle sequence, const ObjectMeaning& meaning, const Limits& limits);

}  // namespace colwire::python
