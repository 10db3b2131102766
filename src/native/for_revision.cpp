#include "native/for_revision.hpp"

#include <algorithm>

#include "columns/builder.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "columns/dictionary.hpp"
#include "states/versions.hpp"
#include "types/make_type.hpp"

namespace colwire::native {
namespace {

Feature version_1_of(states::Versioned family) {
  switch (family) {
    case states::Versioned::sum_map: return Feature::sum_map_v1;
    case states::Versioned::bitmap: return Feature::bitmap_v1;
    case states::Versioned::quantile_deterministic: return Feature::quantile_deterministic_v1;
    case states::Versioned::uniq: break;
  }
  return Feature::uniq_v1;
}

/// A SimpleAggregateFunction around the state stays.
Type with_state_version(const Type& type, std::uint64_t version) {
  const TypeNode& node = type.node();
  if (node.alias != Alias::simple_aggregate) return types::aggregate_function(node.call, node.children, version);
  return types::simple_aggregate_function(node.simple_call, with_state_version(node.aliased.front(), version));
}

Column states_for(const Column& column, Revision revision) {
  const TypeNode& node = column.type().node();
  const std::optional<states::Versioned> family = states::versioned_family(column.type());
  const std::uint64_t version = family && revision.has(version_1_of(*family)) ? 1 : 0;
  if (!family || version == node.state_version) return column;

  Builder converted(with_state_version(column.type(), version));
  if (column.size() == 0) return converted.finish();
  states::VersionConverter converter(column.type(), converted.type());
  for (std::size_t row = 0; row < column.size(); ++row) {
    converter.convert(bytes_at(column, row), converted.string_bytes());
    converted.end_string();
  }
  return converted.finish();
}

/// LowCardinality stays inside a Variant, whose order depends on it. No peer that lacks the one has the other.
Column adapt(const Column& column, Revision revision, bool keep_dictionaries) {
  const Type& type = column.type();
  switch (type.kind()) {
    case TypeKind::aggregate_function: return states_for(column, revision);
    case TypeKind::low_cardinality: return keep_dictionaries ? column : decode_dictionary(column);
    case TypeKind::dynamic:
    case TypeKind::json: return column;
    default: break;
  }
  const bool variant = type.kind() == TypeKind::variant;
  std::vector<Column> children;
  std::vector<Type> child_types;
  for (const Column& child : column.children()) {
    children.push_back(adapt(child, revision, keep_dictionaries || variant));
    if (variant && std::ranges::find(child_types, children.back().type()) != child_types.end()) {
      fail(ErrorCode::unsupported, "two alternatives of {} become the same type at revision {}", excerpt(type.name()),
           revision.number());
    }
    child_types.push_back(children.back().type());
  }
  if (std::ranges::equal(child_types, type.children())) return column;
  return with_type(column, types::with_children(type, std::move(child_types)), std::move(children));
}

}  // namespace

Column for_revision(const Column& column, Revision revision) {
  return revision.has_peer() ? adapt(column, revision, revision.has(Feature::low_cardinality)) : column;
}

}  // namespace colwire::native
