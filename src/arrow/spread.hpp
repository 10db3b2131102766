#pragma once

#include <colwire/column.hpp>

#include <cstdint>
#include <span>

namespace colwire::arrow {

/// A row for each of `gaps`: the type's default where that is not 0, and otherwise the next row of `values`.
/// An aggregate state has no default and gets no bytes, which suits only a row that Arrow hides under a null.
Column spread(const Column& values, std::span<const std::uint8_t> gaps);

}  // namespace colwire::arrow
