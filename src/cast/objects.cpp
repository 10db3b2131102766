// Into the JSON type.

#include "cast/objects.hpp"

#include <algorithm>
#include <vector>

#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "columns/cell.hpp"
#include "print/json_text.hpp"
#include "types/make_type.hpp"

namespace colwire::casting {
namespace {

/// The values that the rows of a JSON column have at one path.
struct PathValues {
  Builder values{types::dynamic()};
  std::vector<std::size_t> rows;
};

/// A member that is neither NULL nor wrapped, if it is no NULL.
std::optional<Cell> plain_value(Cell cell) {
  const Column& column = *cell.column;
  switch (column.type().layout()) {
    case Layout::dictionary: return plain_value({&column.child(0), column.indexes()[cell.row]});
    case Layout::nullable:
      return column.null_map()[cell.row] != 0 ? std::nullopt : std::optional(Cell{&column.child(0), cell.row});
    case Layout::variant: return alternative_at(column, cell.row);
    default: return cell;
  }
}

/// Calls `visit(path, cell)` for each value of a row that is not NULL.
template <typename Visit>
void for_each_value(const Column& objects, std::size_t row, Visit&& visit) {
  for_each_member(objects, row, [&](std::string_view path, Cell member) {
    if (const std::optional<Cell> value = plain_value(member)) visit(path, *value);
  });
}

void append_to_dynamic(Builder& dynamic, Cell value) {
  append_row(dynamic.alternative(value.column->type()), *value.column, value.row);
}

/// Whether paths must be left out, or put together again as the value of a typed path. The parser knows how.
bool needs_the_parser(const Column& objects, const Type& to) {
  const DynamicSettings& settings = to.node().dynamic;
  if (!settings.skipped_paths.empty() || !settings.skipped_patterns.empty()) return true;
  bool found = false;
  for (std::size_t row = 0; row < objects.size() && !found && !to.children().empty(); ++row) {
    for_each_value(objects, row, [&](std::string_view path, Cell) {
      for (std::size_t i = 0; i < to.children().size(); ++i) {
        const std::string& typed = to.child_names()[i];
        const bool inside = path.size() > typed.size() && path[typed.size()] == '.' && path.starts_with(typed);
        found |= inside && is_in(types::unwrapped(to.child(i)), sort::map | sort::tuple | sort::object | sort::variant);
      }
    });
  }
  return found;
}

}  // namespace

/// Values keep their types, except at the paths to which `to` gives one.
Column each_path(const Column& values, const Type& to, const Policy& policy) {
  if (needs_the_parser(values, to)) return through_json_text(values, to, policy);
  const NameIndex typed(to.child_names());
  std::vector<PathValues> found(typed.size());
  for (std::size_t row = 0; row < values.size() && !typed.empty(); ++row) {
    for_each_value(values, row, [&](std::string_view path, Cell value) {
      if (const std::size_t index = typed.find(path); index != typed.size()) {
        append_to_dynamic(found[index].values, value);
        found[index].rows.push_back(row);
      }
    });
  }
  std::vector<Column> converted;
  for (std::size_t i = 0; i < typed.size(); ++i) {
    converted.push_back(in_member(typed[i], [&] {
      return with_rows([&] { return convert(found[i].values.finish(), to.child(i), policy); },
                       [&](std::size_t nth) { return found[i].rows[nth]; });
    }));
  }

  Builder builder(to);
  std::vector<std::size_t> used(typed.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    for_each_value(values, row, [&](std::string_view path, Cell value) {
      const std::size_t index = typed.find(path);
      if (index == typed.size()) return append_to_dynamic(builder.path(path), value);
      append_row(builder.path(path), converted[index], used[index]++);
    });
    builder.end_object();
  }
  return builder.finish();
}

Column json_text_of(const Column& values) {
  return print::text_column(values, {.style = print::Style::json, .times = print::Times::iso});
}

/// As in ClickHouse, so that the paths get the types that the same document would give them.
Column through_json_text(const Column& values, const Type& to, const Policy& policy) {
  return parsed(json_text_of(values), to, policy);
}

}  // namespace colwire::casting
