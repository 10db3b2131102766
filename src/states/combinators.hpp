#pragma once

#include <colwire/type.hpp>

#include <optional>

#include "states/functions.hpp"

namespace colwire::states {

struct State {
  Shape shape;
  Call call;  ///< Of the function that is left when the combinators are taken off.
  Result result;
  std::optional<Versioned> family;
  bool follows_revision = true;  ///< Whether a server picks the version by the revision, or keeps that of the type.
};

/// The states of the AggregateFunction `type`. Throws `unsupported`, naming the function, if they are not known.
/// @pre `type` outlives the result.
State describe(const Type& type);

/// The same, or nothing.
std::optional<State> try_describe(const Type& type);

}  // namespace colwire::states
