#pragma once

#include <colwire/type.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "states/shape.hpp"
#include "types/type_node.hpp"

// How the values of arguments stand in states. Everything here throws `UnknownLayout` for a type it does not cover.

namespace colwire::states {

/// What a function is applied to, once its combinators have had their share.
struct Call {
  std::vector<Type> arguments;
  std::span<const Parameter> parameters;
  std::uint64_t version = 0;
  bool version_withheld = false;  ///< By -ForEach or -Map, which makes the function use its default.
};

/// Thrown for a call whose layout is not known. `describe` turns it into an `Error`.
struct UnknownLayout {};

inline void require_known(bool known) {
  if (!known) throw UnknownLayout{};
}

/// The first of exactly `count` arguments.
const Type& first_of(const Call& call, std::size_t count = 1);

/// A parameter that is a small whole number.
std::int64_t integer(const Parameter& parameter);

/// An integer, a float or Bool.
bool is_number(const Type& type);

/// Whether functions that gather values keep these as they are, rather than as strings or hashes.
bool is_kept_raw(const Type& type);

/// The width of a number or Enum; of those or a Decimal; of any of them or a date.
std::size_t number_width(const Type& type);
std::size_t arithmetic_width(const Type& type);
std::size_t ordered_width(const Type& type);

/// The type in which `sum` adds up values of `type`; `type` itself if there is no wider one.
Type widened(const Type& type);

/// One value as RowBinary has it.
Shape row_form(const Type& type);

/// One value or none, as `min` and `any` keep it.
Shape single_value(const Type& type);

}  // namespace colwire::states
