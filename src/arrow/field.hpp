#pragma once

#include <colwire/arrow.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What an ArrowSchema says, in ClickHouse's terms.

namespace colwire::arrow {

/// The key in a field's metadata under which a lossless export keeps the ClickHouse type.
inline constexpr std::string_view type_key = "clickhouse.type";

/// The key under which Arrow names an extension type. The field's format is then only that of its storage.
inline constexpr std::string_view extension_key = "ARROW:extension:name";

/// Arrow's letters for the units of 0, 3, 6 and 9 digits after the point.
inline constexpr std::string_view unit_letters = "smun";

/// Arrow's letters for the integers of 1, 2, 4 and 8 bytes.
inline constexpr std::string_view signed_letters = "csil";
inline constexpr std::string_view unsigned_letters = "CSIL";

std::string encode_metadata(std::string_view key, std::string_view value);
std::optional<std::string_view> find_metadata(const ArrowSchema& field, std::string_view key);

inline std::string_view name_of(const ArrowSchema& field) { return field.name != nullptr ? field.name : ""; }

inline std::span<ArrowSchema* const> fields_of(const ArrowSchema& schema) {
  return {schema.children, static_cast<std::size_t>(schema.n_children)};
}

/// The names of a struct's fields. The second gives none if they only number them.
std::vector<std::string> names_of_fields(const ArrowSchema& schema);
std::vector<std::string> element_names(const ArrowSchema& schema);

/// Any of Arrow's lists, or a map, which is a list of structs.
bool is_list(std::string_view format);

/// The type that holds the values of a field with no children, and that has their bytes wherever one does.
Type scalar_type(const ArrowSchema& field);

/// The type that stands best for a field, whatever its metadata says. The first is for one with no children.
Type nearest_scalar(const ArrowSchema& field);
Type nearest_type(const ArrowSchema& field, const Limits& limits);

}  // namespace colwire::arrow
