#pragma once

#include <cstddef>
#include <string_view>

namespace colwire::simd {

/// Passes over valid UTF-8 a vector at a time, and returns the start of a character from which to go on by steps. A
/// fault or the end is within a vector of it. @pre The bytes before `from` are at least 3, and whole, valid characters.
std::size_t skip_valid_utf8(std::string_view bytes, std::size_t from);

}  // namespace colwire::simd
