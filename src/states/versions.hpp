#pragma once

#include <colwire/type.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"

namespace colwire::states {

/// The functions whose states have a version 1. Each came with a protocol revision of its own.
enum class Versioned { sum_map, bitmap, quantile_deterministic, uniq };

/// Which of them decides the version of the AggregateFunction `type`, through any combinators.
std::optional<Versioned> versioned_family(const Type& type);

/// Appends `state`, a whole state of the type `from`, as a state of `to`. @pre They differ only in version.
void convert_version(std::string_view state, const Type& from, const Type& to, Buffer& out);

}  // namespace colwire::states
