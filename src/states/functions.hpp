#pragma once

#include <colwire/type.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "states/shape.hpp"
#include "states/versions.hpp"
#include "types/type_node.hpp"

namespace colwire::states {

/// What a function is applied to, once its combinators have had their share.
struct Call {
  std::vector<Type> arguments;
  std::span<const Parameter> parameters;
  std::uint64_t version = 0;
};

/// Thrown for a call whose layout is not known. `describe` turns it into an `Error`.
struct UnknownLayout {};

inline void require_known(bool known) {
  if (!known) throw UnknownLayout{};
}

/// What a function returns, as far as it decides whether a Nullable argument puts a flag before the state.
enum class Result {
  scalar,     ///< Flagged, since it can be NULL.
  argument,   ///< The type of the first argument.
  container,  ///< Not flagged.
  tuple,
  counter,  ///< Flagged, whatever combinators make of it.
};

struct Function {
  std::string_view names;  ///< Separated by spaces.
  Shape (*shape)(const Call&);
  Result result;
  std::optional<Versioned> family{};
};

/// A function without combinators; null if it is not known.
const Function* find_function(std::string_view name);

/// One value as RowBinary has it.
Shape row_form(const Type& type);

/// The types of one entry in a state of the sumMap family: the key, then the values.
std::vector<Type> map_entry(const Call& call, bool widened);

}  // namespace colwire::states
