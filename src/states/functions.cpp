#include "states/functions.hpp"

namespace colwire::states {

const Function* find_function(std::string_view name) {
  static const Function count{"count", [](const Call&) { return varuint(); }, Result::counter};
  return name == count.names ? &count : nullptr;
}

}  // namespace colwire::states
