// Matching C++ types with columns, as reading and writing both do.

#include <colwire/detail/shapes.hpp>

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "types/make_type.hpp"

namespace colwire::detail {
namespace {

/// `noun` is what the messages call one of `names`.
std::vector<std::size_t> place_by_name(std::span<const std::string_view> members, std::span<const std::string> names,
                                       std::string_view noun, Others others) {
  std::vector<std::size_t> places;
  for (const std::string_view member : members) {
    places.push_back(std::ranges::find(names, member) - names.begin());
    if (places.back() == names.size()) {
      fail(ErrorCode::type_mismatch, "there is no {} for the member {}", noun, excerpt(member));
    }
  }
  for (std::size_t i = 0; others == Others::refused && i < names.size(); ++i) {
    const auto found = std::ranges::count(places, i);
    if (found == 1) continue;
    fail(ErrorCode::type_mismatch, "expected one member for the {} {}, found {}", noun, excerpt(names[i]), found);
  }
  return places;
}

}  // namespace

const Type& plain_type(TypeKind kind) { return types::plain(kind); }

Type compound_type(std::string_view family, const std::vector<Type>& arguments) {
  std::string list;
  for (const Type& argument : arguments) {
    if (argument.kind() != TypeKind::nothing) list += (list.empty() ? "" : ", ") + argument.name();
  }
  return Type::parse(fmt::format("{}({})", family, list));
}

bool is_spelled_out(const Type& type) {
  const TypeKind kind = type.kind();
  return kind == TypeKind::json || kind == TypeKind::uuid || kind == TypeKind::ipv4 || kind == TypeKind::ipv6;
}

bool bind_nearest(const Type& type, std::span<const Type> candidates,
                  const std::function<void(std::size_t, Match)>& bind) {
  if (const auto own = std::ranges::find(candidates, type); own != candidates.end()) {
    bind(own - candidates.begin(), Match::member);
    return true;
  }
  for (const Match match : {Match::closest, Match::member}) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      try {
        bind(i, match);
        return true;
      } catch (const Error&) {
        continue;
      }
    }
  }
  return false;
}

void require_tuple(const Type& type, std::size_t size) {
  if (type.kind() == TypeKind::tuple && type.children().size() == size) return;
  fail_mismatch(type, fmt::format("a tuple of {} elements", size));
}

std::vector<std::size_t> place_members(std::span<const std::string_view> members, const Schema& schema, Others others) {
  std::vector<std::string> names;
  for (const Field& field : schema) names.push_back(field.name);
  return place_by_name(members, names, "column", others);
}

std::vector<std::size_t> place_members(std::span<const std::string_view> members, const Type& tuple, Others others) {
  if (tuple.kind() == TypeKind::tuple && !tuple.child_names().empty()) {
    return place_by_name(members, tuple.child_names(), "element", others);
  }
  require_tuple(tuple, members.size());
  std::vector<std::size_t> places(members.size());
  std::iota(places.begin(), places.end(), 0);
  return places;
}

Error inside(std::string_view name, const Error& error) {
  Location location = error.location();
  location.column.insert(0, name.empty() || location.column.empty() ? "" : ".").insert(0, name);
  Error result(error.code(), error.reason(), std::move(location), error.server_code());
  for (const Advice& advice : error.advice()) result = result.with(advice);
  return result;
}

}  // namespace colwire::detail
