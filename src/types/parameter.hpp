#pragma once

#include <colwire/limits.hpp>
#include <colwire/type.hpp>

#include <cstdint>
#include <functional>

#include "base/input.hpp"
#include "types/lexer.hpp"
#include "types/type_node.hpp"

// The parameters of aggregate functions. Whichever spelling is read, the other is made from it.

namespace colwire {

/// An SQL literal. `read_type` reads the type after a `::`.
Parameter parse_parameter(Lexer& in, const std::function<Type()>& read_type);

/// The binary encoding, `depth` levels inside a type.
Task<Parameter> read_parameter(Input& in, const Limits& limits, std::uint64_t depth);

}  // namespace colwire
