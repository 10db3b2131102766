#pragma once

#include <colwire/arrow.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

// Whether Arrow's C structs have the parts that their formats call for. What is inside the buffers is checked by
// `Values`, as it reads them.

namespace colwire::arrow {

/// More than any memory has, and few enough that sums of them cannot overflow.
inline constexpr std::uint64_t most_array_rows = std::uint64_t{1} << 48;

/// A schema with all its fields, at any depth.
void check_schema(const ArrowSchema& schema, const Limits& limits);

/// One array, and the lengths of its children.
void check_array(const ArrowSchema& schema, const ArrowArray& array);

inline bool is_union(std::string_view format) { return format.starts_with("+ud:") || format.starts_with("+us:"); }

/// The id of each child: 5 and 2 for `+ud:5,2`.
std::vector<std::uint8_t> union_ids(std::string_view format);

/// 3 for `+w:3`.
std::uint64_t fixed_list_size(std::string_view format);

}  // namespace colwire::arrow
