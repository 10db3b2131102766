#pragma once

#include <colwire/value.hpp>

#include <string_view>

#include "columns/builder.hpp"

// Putting values into other types. What does not fit is an `ErrorCode::type_mismatch`; nothing wraps or is cut.

namespace colwire {

/// Writes the `to.width()` bytes that stand for `bytes`, a value of the fixed-width or string type `from`.
void convert_scalar(const Type& from, std::string_view bytes, const Type& to, char* out);

/// By the rules of `ColumnBuilder::append`. If it throws, the row may be half made.
void append_value(Builder& builder, const Value& value);

}  // namespace colwire
