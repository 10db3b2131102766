#include "states/combinators.hpp"

#include "base/fail.hpp"

namespace colwire::states {

State describe(const Type& type) {
  const TypeNode& node = type.node();
  try {
    const Function* function = find_function(node.call.name);
    require_known(function != nullptr);
    const Call call{node.children, node.call.parameters, node.state_version};
    return {function->shape(call), function, call, function->result};
  } catch (const UnknownLayout&) {
    fail(ErrorCode::unsupported, "the states of the function {} are not known; select finalizeAggregation(column)",
         excerpt(node.call.name));
  }
}

}  // namespace colwire::states
