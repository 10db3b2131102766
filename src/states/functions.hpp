#pragma once

#include <colwire/type.hpp>

#include <optional>
#include <string_view>
#include <vector>

#include "states/arguments.hpp"
#include "states/shape.hpp"
#include "states/versions.hpp"

namespace colwire::states {

/// What a function returns, which decides whether a Nullable argument puts a flag before its state.
enum class Result {
  scalar,     ///< It can be NULL, so there is a flag.
  container,  ///< It cannot, so there is none, unless there are several arguments and no -If.
  tuple,      ///< It can be NULL only in newer servers, so there is a flag unless there is an -If.
  argument,   ///< One of those three, by the type of the first argument.
  counter,    ///< Never NULL, yet flagged, whatever combinators make of it.
};

struct Function {
  std::string_view names;  ///< Separated by spaces.
  Result result;
  Shape (*shape)(const Call&);
  std::optional<Versioned> family{};
};

/// A function without combinators; null if it is not known.
const Function* find_function(std::string_view name);

/// The types of one entry in a state of the sumMap family: the key, then the values.
std::vector<Type> map_entry(const Call& call);

}  // namespace colwire::states
