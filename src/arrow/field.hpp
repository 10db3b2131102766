#pragma once

#include <colwire/arrow.hpp>

#include <optional>
#include <string>
#include <string_view>

// What an ArrowSchema says, in ClickHouse's terms.

namespace colwire::arrow {

/// The key in a field's metadata under which a lossless export keeps the ClickHouse type.
inline constexpr std::string_view type_key = "clickhouse.type";

/// Arrow's letters for the units of 0, 3, 6 and 9 digits after the point.
inline constexpr std::string_view unit_letters = "smun";

/// Arrow's letters for the integers of 1, 2, 4 and 8 bytes.
inline constexpr std::string_view signed_letters = "csil";
inline constexpr std::string_view unsigned_letters = "CSIL";

std::string encode_metadata(std::string_view key, std::string_view value);
std::optional<std::string_view> find_metadata(const ArrowSchema& field, std::string_view key);

inline std::string_view name_of(const ArrowSchema& field) { return field.name != nullptr ? field.name : ""; }

/// Any of Arrow's lists, or a map, which is a list of structs.
bool is_list(std::string_view format);

/// The type that holds the values of a field with no children, and that has their bytes wherever one does.
Type scalar_type(const ArrowSchema& field);

/// The type that stands best for a field, whatever its metadata says.
Type nearest_type(const ArrowSchema& field, const Limits& limits);

}  // namespace colwire::arrow
