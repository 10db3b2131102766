#include "states/versions.hpp"

#include "base/fail.hpp"
#include "states/combinators.hpp"

namespace colwire::states {

std::optional<Versioned> versioned_family(const Type& type) {
  const Function* function = find_function(type.node().call.name);
  return function == nullptr ? std::nullopt : function->family;
}

void convert_version(std::string_view /*state*/, const Type& from, const Type& to, Buffer& /*out*/) {
  fail(ErrorCode::unsupported, "cannot convert a state of {} to {}", excerpt(from.name()), excerpt(to.name()));
}

}  // namespace colwire::states
