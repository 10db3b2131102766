#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace colwire::client {

/// What an INSERT writes to.
struct InsertTarget {
  std::string table;                 ///< `name` or `database.name`, each in backticks.
  std::vector<std::string> columns;  ///< Empty if there is no list, or one with more than names: `(* EXCEPT id)`.

  /// The list's place in the text, with its parentheses. If there is none, the size is 0 and it is where one would be.
  std::size_t list_offset = 0;
  std::size_t list_size = 0;
};

/// Nothing unless `text` is an INSERT into a table that it names, with FORMAT, VALUES or SETTINGS next.
std::optional<InsertTarget> read_insert_target(std::string_view text);

}  // namespace colwire::client
