#pragma once

#include <colwire/type.hpp>

#include "states/functions.hpp"

namespace colwire::states {

struct State {
  Shape shape;
  const Function* function;  ///< What is left when the combinators are taken off,
  Call call;                 ///< and what that is applied to.
  Result result;
};

/// The states of the AggregateFunction `type`. Throws `unsupported`, naming the function, if they are not known.
/// @pre `type` outlives the result.
State describe(const Type& type);

}  // namespace colwire::states
