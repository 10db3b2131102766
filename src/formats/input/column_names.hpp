#pragma once

#include <colwire/formats.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace colwire::formats {

/// The column of a field that is passed over.
inline constexpr std::size_t no_column = SIZE_MAX;

/// Finds the columns of a structure by the names that a file has for them: exactly, or else ignoring letter case,
/// spaces, `_` and `-`, where that leaves one.
class ColumnNames {
 public:
  explicit ColumnNames(const Schema& structure);

  /// The first such column, or `no_column`.
  std::size_t find(std::string_view name) const;

  /// Whether `name` is no column's, but stands before a dot in that of some: `m` for `m.name`.
  bool is_group(std::string_view name) const;

  /// The column for each name of a header. No column is taken twice, and at least one is taken.
  std::vector<std::size_t> match(std::span<const std::string> names, bool skip_unknown) const;

  /// `names` with one name for each tuple whose fields they list, as ClickHouse's CSV does: `t.a`, `t.b.1`.
  std::vector<std::string> join_tuples(std::vector<std::string> names) const;

  /// The structure without the optional columns that are neither asked for nor found by `names`; never an empty one.
  Schema without_unnamed(const InputOptions& options, std::span<const std::string> names) const;

  [[noreturn]] void fail_unknown(std::string_view name) const;

 private:
  std::string listed() const;

  Schema structure_;
  std::unordered_map<std::string_view, std::size_t> exact_;
  std::unordered_map<std::string, std::size_t> loose_;
  std::unordered_set<std::string> groups_;
};

/// The columns of `options.structure` that input without names has: all but the EPHEMERAL ones.
Schema positional_columns(const InputOptions& options);

/// 0, 1, 2 and so on: the columns of a file that has them all, in order.
std::vector<std::size_t> in_order(std::size_t count);

}  // namespace colwire::formats
