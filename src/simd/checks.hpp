#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// What has to be known about every offset, key and discriminator before a column can be trusted.

namespace colwire::simd {

bool never_decreases(std::span<const std::uint64_t> offsets);

/// The largest of the unsigned integers in `indexes`, which are `width` bytes each; 0 if there are none.
std::uint64_t largest_index(std::string_view indexes, unsigned width);

std::size_t count_equal(std::span<const std::uint8_t> bytes, std::uint8_t wanted);

/// How many are 0x80 or more, and so not ASCII.
std::size_t count_high_bytes(std::string_view bytes);

}  // namespace colwire::simd
