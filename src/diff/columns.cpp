#include "diff/columns.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "types/make_type.hpp"

namespace colwire::diffing {
namespace {

/// Whether the types have the same values, with the same row form. LowCardinality, a time's zone and an alias such as
/// SimpleAggregateFunction only say how values are stored or shown.
bool hold_alike(const Type& a, const Type& b) {
  if (a.layout() == Layout::dictionary) return hold_alike(a.child(0), b);
  if (b.layout() == Layout::dictionary) return hold_alike(a, b.child(0));
  if (a.kind() != b.kind()) return false;
  switch (a.kind()) {
    case TypeKind::nullable:
    case TypeKind::array:
    case TypeKind::map:
    case TypeKind::tuple:
      return std::ranges::equal(a.child_names(), b.child_names()) &&
             std::ranges::equal(a.children(), b.children(), hold_alike);
    case TypeKind::enum8:
    case TypeKind::enum16:
    case TypeKind::interval:
    case TypeKind::variant:
    case TypeKind::dynamic:
    case TypeKind::json:
    case TypeKind::qbit:
    case TypeKind::aggregate_function: return a == b;
    default: return a.width() == b.width() && a.precision() == b.precision() && a.scale() == b.scale();
  }
}

/// With NULL wherever it can stand, so that the other side's do not count as values that it cannot hold.
Type with_nulls(const Type& wrapped) {
  Type type = types::unwrapped(wrapped);
  if (type.kind() == TypeKind::array) return types::array(with_nulls(type.child(0)));
  if (type.kind() == TypeKind::map) return types::map(type.child(0).child(0), with_nulls(type.child(0).child(1)));
  if (type.kind() == TypeKind::tuple) {
    std::vector<Type> elements;
    std::ranges::transform(type.children(), std::back_inserter(elements), with_nulls);
    type = types::tuple(std::move(elements), {type.child_names().begin(), type.child_names().end()});
  }
  return types::fits_in_nullable(type) ? types::nullable(type) : type;
}

/// The places of the columns that are `wanted`, or of all if none is.
std::multimap<std::string_view, std::size_t> places_by_name(const Schema& schema, std::span<const std::string> wanted) {
  std::multimap<std::string_view, std::size_t> places;
  for (std::size_t place = 0; place < schema.size(); ++place) {
    if (wanted.empty() || std::ranges::count(wanted, schema[place].name) != 0)
      places.emplace(schema[place].name, place);
  }
  return places;
}

void put_key_first(ColumnMatch& match, std::span<const std::string> key) {
  for (const std::string& name : key) {
    const std::span<SharedColumn> rest = std::span(match.columns).subspan(match.key_columns++);
    const auto found = std::ranges::find(rest, name, &SharedColumn::name);
    if (found == rest.end()) {
      fail(ErrorCode::invalid_argument, "expected each column of the key once, and on both sides, found {}",
           excerpt(name));
    }
    std::rotate(rest.begin(), found, found + 1);
  }
}

}  // namespace

ColumnMatch match_columns(const Both<Schema>& schemas, const DiffOptions& options) {
  const auto& [a, b] = schemas;
  const std::vector<std::string>& wanted = options.columns;
  for (const std::string& name : wanted) {
    if (!a.find(name) && !b.find(name))
      fail(ErrorCode::invalid_argument, "neither side has a column {}", excerpt(name));
  }

  ColumnMatch match;
  const auto report_alone = [&match](const Field& field, char side) {
    match.differences.push_back(fmt::format("column {}: only in {}, as {}", field.name, side, field.type.name()));
  };
  auto unmatched = places_by_name(b, wanted);
  for (std::size_t place = 0; place < a.size(); ++place) {
    const Field& field = a[place];
    if (!wanted.empty() && std::ranges::count(wanted, field.name) == 0) continue;
    const auto found = unmatched.lower_bound(field.name);
    if (found == unmatched.end() || found->first != field.name) {
      report_alone(field, side_names[0]);
      continue;
    }
    const Type& other = b[found->second].type;
    const bool alike = hold_alike(field.type, other);
    match.columns.push_back({field.name,
                             {place, found->second},
                             {field.type, other},
                             alike ? std::nullopt : std::optional(with_nulls(field.type))});
    if (!alike && !options.ignore_types) {
      match.differences.push_back(
          fmt::format("column {}: {} in A, {} in B", field.name, field.type.name(), other.name()));
    }
    unmatched.erase(found);
  }
  for (const auto& [name, place] : unmatched) report_alone(b[place], side_names[1]);
  if (!a.empty() && !b.empty()) put_key_first(match, options.key);
  return match;
}

}  // namespace colwire::diffing
