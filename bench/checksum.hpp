#pragma once

#include <colwire/block.hpp>

#include <cstdint>
#include <string>

// The consumer that follows every decoder: a sum, modulo 2^64, over all values. A number counts as the integer that
// it is stored as, a string as its length and its first byte, an array as its length and its items, and NULL as 0.

namespace colwire::bench {

std::uint64_t checksum(const Block& block);

/// The same sum as an aggregate in SQL, for data that has the JSON paths and Dynamic types of `sample`.
std::string checksum_sql(const Block& sample);

}  // namespace colwire::bench
