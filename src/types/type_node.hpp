#pragma once

#include <colwire/type.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace colwire {

/// In the order of their binary encoding.
inline constexpr std::array<std::string_view, 11> interval_units{
    "Nanosecond", "Microsecond", "Millisecond", "Second", "Minute", "Hour", "Day", "Week", "Month", "Quarter", "Year"};

/// A literal in `quantiles(0.5, 0.9)`, in both of its spellings.
struct Parameter {
  std::string text;
  std::string binary;
};

/// The function of an AggregateFunction or SimpleAggregateFunction.
struct AggregateCall {
  std::string name{};
  std::vector<Parameter> parameters{};
};

/// The arguments of Dynamic (only `max_types`) and JSON.
struct DynamicSettings {
  static constexpr std::uint64_t default_types = 32;
  static constexpr std::uint64_t most_types = 254;
  static constexpr std::uint64_t default_paths = 1024;
  static constexpr std::uint64_t most_paths = 10'000;

  std::uint64_t max_types = default_types;
  std::uint64_t max_paths = default_paths;
  std::vector<std::string> skipped_paths{};
  std::vector<std::string> skipped_patterns{};

  /// The binary encoding of the paths and patterns in their sender's order, which is that of its hash tables.
  std::string wire_lists{};

  /// Of a column that was read from V1 with its count in the place of the limit, so that it is written back alike.
  bool came_full = false;
};

/// How a type that has another's values and bytes is named.
/// `object` is `Object('json')`, which has the values of JSON but bytes of its own.
enum class Alias { none, geo, nested, simple_aggregate, object };

/// What a `Type` points to. Only the functions of make_type.hpp create one.
struct TypeNode {
  TypeKind kind = TypeKind::nothing;
  std::vector<Type> children{};
  std::vector<std::string> child_names{};
  std::size_t width = 0;
  unsigned precision = 0;
  unsigned scale = 0;
  unsigned interval_unit = 0;
  std::size_t dimension = 0;
  std::size_t stride = 0;
  std::string timezone{};
  std::vector<EnumItem> enum_items{};             // By value.
  std::vector<std::uint32_t> enum_label_order{};  // Positions in `enum_items`, by label.
  DynamicSettings dynamic{};
  AggregateCall call{};
  std::uint64_t state_version = 0;

  Alias alias = Alias::none;
  std::vector<Type> aliased{};  // The one argument of a SimpleAggregateFunction, with its own alias.
  AggregateCall simple_call{};  // Its function. `call` stays that of the argument, which may be a state.

  std::string name{};

  /// What a server wrote for this type, where that is not `name`: versions quote different keywords.
  std::string wire_spelling{};
};

}  // namespace colwire
