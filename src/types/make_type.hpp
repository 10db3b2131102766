#pragma once

#include <colwire/type.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/type_node.hpp"

// The only ways to make a type. Each applies ClickHouse's rules, and throws `ErrorCode::corrupt` where it would refuse.

namespace colwire::types {

/// @pre `facts(kind).plain`.
const Type& plain(TypeKind kind);

Type decimal(std::uint64_t precision, std::uint64_t scale);
Type datetime(std::string timezone);
Type datetime64(std::uint64_t scale, std::string timezone = {});
Type time64(std::uint64_t scale);
Type interval(std::uint64_t unit);
Type fixed_string(std::uint64_t size);
Type enumeration(TypeKind kind, std::vector<EnumItem> items);

Type nullable(Type inner);
Type low_cardinality(Type inner);
Type array(Type item);
Type tuple(std::vector<Type> elements, std::vector<std::string> names = {});
Type nested(std::vector<Type> elements, std::vector<std::string> names);
Type map(Type key, Type value);
Type qbit(Type element, std::uint64_t dimension, std::uint64_t stride);

/// Sorts the alternatives, and drops repeats and `Nothing`.
Type variant(std::vector<Type> alternatives);

/// The same for a Variant in a stream, but the order stays as written where the sender may have sorted other names
/// than ours: it sets the versions of aggregate states after sorting, and newer servers quote more keywords.
Type announced_variant(std::vector<Type> alternatives);

Type dynamic(std::uint64_t max_types = DynamicSettings::default_types);
Type json(DynamicSettings settings = {}, std::vector<Type> typed = {}, std::vector<std::string> paths = {});

/// `Object('json')`, which JSON replaced. With `nullable`, a server fills in NULL for what a row lacks.
Type object(bool nullable);

/// Whether it is or has a Dynamic or JSON, whose values bring their own types.
bool holds_dynamic(const Type& type);

/// The same Dynamic or JSON, with `DynamicSettings::came_full`.
Type came_full(const Type& type);

Type aggregate_function(AggregateCall call, std::vector<Type> arguments, std::uint64_t state_version);
Type simple_aggregate_function(AggregateCall call, Type value);

/// `Point`, `Ring`, ..., `Geometry`; nothing for any other name.
std::optional<Type> geo(std::string_view name);

/// `type`, alias and all, around other children. @pre They are as many, and in a Variant they keep their order.
Type with_children(const Type& type, std::vector<Type> children);

/// `type`, remembering how a server spelled it.
Type with_wire_spelling(const Type& type, std::string_view spelling);

bool fits_in_nullable(const Type& type);
bool fits_in_variant(const Type& type);

/// `T` for `Nullable(T)`, `LowCardinality(T)` and `LowCardinality(Nullable(T))`; any other type as it is.
const Type& unwrapped(const Type& type);

/// `Map(String, Dynamic)`, in which a JSON column keeps the paths that have no column of their own.
const Type& shared_paths();

}  // namespace colwire::types
