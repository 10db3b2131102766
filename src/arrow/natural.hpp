#pragma once

#include <colwire/column.hpp>
#include <colwire/limits.hpp>

#include <span>

#include "arrow/values.hpp"

namespace colwire::arrow {

/// Arrow's values as a column, with nothing converted yet. Its type is the nearest, except that a list or struct with
/// nulls is a Variant of one alternative, since ClickHouse has no other way to hold those. It throws a `Misfit`.
/// `target` is the type that they are meant for: only a time has a unit to mistake, and a range to keep.
Column natural_column(const Values& values, const Type& target, const Limits& limits);

/// The same for the values of a lossless export, as the very type that they had.
Column exported_column(const Values& values, const Type& exported, const Limits& limits);

/// The type for a union of these: a Variant of their values, in which a null of any of them is NULL.
Type union_type(std::span<const Type> members);

}  // namespace colwire::arrow
