#pragma once

#include <colwire/value.hpp>

#include <cstdint>
#include <string_view>

#include "columns/builder.hpp"

namespace colwire {

/// Appends a value that has the builder's type, or is NULL or an alternative of it. If it throws, the row may be half
/// made.
void append_value(Builder& builder, const Value& value);

/// Throws unless `bytes` are one whole state of the builder's aggregate function.
void append_state(Builder& builder, std::string_view bytes);

/// Throws if the Enum does not declare `number`.
std::string_view label_of(const Type& enumeration, std::int16_t number);

}  // namespace colwire
