#pragma once

#include <colwire/schema.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "diff/diff.hpp"
#include "diff/sides.hpp"

namespace colwire::cli {

/// A column that both sides have.
struct SharedColumn {
  std::string name;
  Both<std::size_t> places;
  Both<Type> types;
  std::optional<Type> common_type;  ///< Set if the two types do not hold their values alike.
};

struct ColumnMatch {
  std::vector<SharedColumn> columns;  ///< Those of the key come first.
  std::size_t key_columns = 0;
  std::vector<std::string> differences;  ///< A line for each.
};

/// By name. Of several columns with one name, the first of A goes with the first of B, and so on.
ColumnMatch match_columns(const Both<Schema>& schemas, const DiffArguments& arguments);

}  // namespace colwire::cli
