#pragma once

#include <colwire/client.hpp>

#include "interpreter.hpp"

namespace colwire::python {

/// Gives `options` the Python values in `params`, each to be converted once its declared type is known.
void bind_parameters(QueryOptions& options, const nb::dict& params);

}  // namespace colwire::python
