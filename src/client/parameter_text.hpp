#pragma once

#include <colwire/cast.hpp>
#include <colwire/value.hpp>

#include <string>
#include <string_view>

// A server reads a parameter as a field of TSV. What it would print for a value is not always read back as that value,
// so these forms differ from the printers' for times and floats.

namespace colwire::client {

inline constexpr std::string_view null_parameter = "\\N";

/// Text that a server reads as `value`, which has been converted to `type`. Throws if there is none.
std::string parameter_text(const Value& value, const Type& type, const CastOptions& options);

/// The text for a String, and the way back.
std::string escape_parameter(std::string_view bytes);
std::string unescape_parameter(std::string_view text);

/// `value` in another type, by `cast`.
Value cast_value(const Value& value, const Type& type, const CastOptions& options);

}  // namespace colwire::client
