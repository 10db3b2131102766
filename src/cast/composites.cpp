// Arrays, maps and tuples.

#include <algorithm>
#include <optional>
#include <vector>

#include "base/fail.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "columns/column_data.hpp"
#include "columns/name_index.hpp"
#include "columns/spread.hpp"
#include "types/make_type.hpp"

namespace colwire::casting {
namespace {

/// For each element of a tuple, which element of another it comes from, if any.
using Origins = std::vector<std::optional<std::size_t>>;

Origins by_position(const Type& from, const Type& to) {
  // Arrow has no empty struct, so one is exported with a single field of nulls.
  const bool stands_for_empty = to.children().empty() && from.children().size() == 1 &&
                                types::unwrapped(from.child(0)).kind() == TypeKind::nothing;
  if (from.children().size() != to.children().size() && !stands_for_empty) fail_types(from, to);
  Origins origins;
  for (std::size_t i = 0; i < to.children().size(); ++i) origins.emplace_back(i);
  return origins;
}

/// As in ClickHouse: by name if the two have any name in common.
Origins origins_of(const Type& from, const Type& to) {
  const NameIndex names(from.child_names());
  Origins origins;
  for (const std::string& name : to.child_names()) {
    const std::size_t index = names.find(name);
    origins.push_back(index < names.size() ? std::optional(index) : std::nullopt);
  }
  return std::ranges::any_of(origins, &Origins::value_type::has_value) ? origins : by_position(from, to);
}

Column convert_elements(const Column& values, const Origins& origins, const Type& to, const Policy& policy) {
  std::vector<Column> elements;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    elements.push_back(in_member(to.child_names().empty() ? std::to_string(i + 1) : to.child_names()[i], [&] {
      if (const std::optional<std::size_t> origin = origins[i]) {
        return convert(values.child(*origin), to.child(i), policy);
      }
      const Buffer all_gaps = Buffer::filled(values.size(), 1);
      return fill_gaps(Column::empty(to.child(i)), all_gaps.as<std::uint8_t>());
    }));
  }
  return make_tuple(to, values.size(), std::move(elements));
}

void require_dimension(const Column& values, const Type& to) {
  const std::span<const std::uint64_t> offsets = values.offsets();
  for (std::size_t row = 0; row < values.size(); ++row) {
    const std::uint64_t found = offsets[row + 1] - offsets[row];
    if (found == to.dimension()) continue;
    throw Misfit({ErrorCode::type_mismatch,
                  fmt::format("expected {} values in a {}, found {}", to.dimension(), to.name(), found)},
                 row);
  }
}

}  // namespace

Column each_item(const Column& values, const Type& to, const Policy& policy) {
  if (to.dimension() != 0) require_dimension(values, to);
  const Column& items = values.child(0);
  const Type& item = to.child(0);
  const auto convert_items = [&] {
    // Everyone has other names for a map's key and value, so they go by position.
    const bool entries = (is_in(values.type(), sort::map) || is_in(to, sort::map)) &&
                         is_in(items.type(), sort::tuple) && is_in(item, sort::tuple) && items.size() != 0;
    return entries ? convert_elements(items, by_position(items.type(), item), item, policy)
                   : convert(items, item, policy);
  };
  const auto row_of = [&](std::size_t index) { return row_of_item(values.offsets(), index); };
  return with_type(values, to, {with_rows(convert_items, row_of)});
}

Column each_element(const Column& values, const Type& to, const Policy& policy) {
  const Origins origins = origins_of(values.type(), to);
  const auto kept = static_cast<std::size_t>(std::ranges::count_if(origins, &Origins::value_type::has_value));
  const bool reshapes = kept != origins.size() || kept != values.children().size();
  if (reshapes && policy.reach == Distance::same_sort) fail_types(values.type(), to);
  return convert_elements(values, origins, to, policy);
}

/// A tuple of the keys and the values.
Column zipped(const Column& values, const Type& to, const Policy& policy) {
  const auto is_list = [](const Type& type) { return is_in(type, sort::list); };
  if (values.children().size() != 2 || !std::ranges::all_of(values.type().children(), is_list)) {
    fail_types(values.type(), to);
  }
  const Column& keys = values.child(0);
  const Column& mapped = values.child(1);
  if (const auto differ = std::ranges::mismatch(keys.offsets(), mapped.offsets()).in1; differ != keys.offsets().end()) {
    fail_to_fit(values, differ - keys.offsets().begin() - 1, to);
  }
  const Type entry = types::tuple({keys.child(0).type(), mapped.child(0).type()});
  const Column entries = make_tuple(entry, keys.child(0).size(), {keys.child(0), mapped.child(0)});
  return each_item(with_type(keys, types::array(entry), {entries}), to, policy);
}

}  // namespace colwire::casting
