#pragma once

#include <colwire/diff.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace colwire::diffing {

/// One of something for A, and one for B.
template <typename T>
using Both = std::array<T, 2>;
inline constexpr Both<std::size_t> both_sides{0, 1};
inline constexpr Both<char> side_names{'A', 'B'};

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
ColumnMatch match_columns(const Both<Schema>& schemas, const DiffOptions& options);

}  // namespace colwire::diffing
