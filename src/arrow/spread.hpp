#pragma once

#include <colwire/column.hpp>

#include <cstdint>
#include <span>

namespace colwire::arrow {

/// A row for each of `gaps`: the type's default where that is not 0, and otherwise the next row of `values`.
Column spread(const Column& values, std::span<const std::uint8_t> gaps);

}  // namespace colwire::arrow
