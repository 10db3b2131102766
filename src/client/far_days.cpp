#include "client/far_days.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/calendar.hpp"
#include "types/make_type.hpp"

namespace colwire::client {
namespace {

constexpr std::int64_t first_near_day = days_from_civil({1900, 1, 1});
constexpr std::int64_t last_near_day = days_from_civil({2299, 12, 31});

constexpr std::string_view epoch_sql = "toDate32('1970-01-01')";
constexpr std::string_view lacks_early_days_sql = "toYear(toDate32('1900-01-01') - 1) != 1899";

bool declares_day(const Type& type) {
  return type.kind() == TypeKind::date32 || std::ranges::any_of(type.children(), declares_day);
}

template <typename Predicate>
bool has_day(const Value& value, Predicate is_wanted) {
  if (value.is_null()) return false;
  const Type& type = types::unwrapped(value.type());
  // What only looks like a date in JSON is for the server to infer.
  if (type.kind() == TypeKind::json && !declares_day(type)) return false;
  if (type.kind() == TypeKind::date32) return is_wanted(value.get<std::int64_t>());
  return std::ranges::any_of(value.items(), [&](const Value& item) { return has_day(item, is_wanted); });
}

/// `sql` with `to_day(count)` in place of each count that stands for a Date32.
template <typename ToDay>
std::string at_each_day(const std::string& sql, const Type& wrapped, const ToDay& to_day, unsigned depth) {
  if (!declares_day(wrapped)) return sql;
  const Type& type = types::unwrapped(wrapped);
  const auto inside = [&](const std::string& part, const Type& of) { return at_each_day(part, of, to_day, depth + 1); };
  const std::string key = fmt::format("colwire_key_{}", depth);
  const std::string item = fmt::format("colwire_item_{}", depth);
  switch (type.kind()) {
    case TypeKind::date32: return to_day(sql);
    case TypeKind::map:
      return fmt::format("mapApply(({}, {}) -> ({}, {}), {})", key, item, inside(key, type.child(0).child(0)),
                         inside(item, type.child(0).child(1)), sql);
    case TypeKind::tuple: {
      std::vector<std::string> elements;
      for (const Type& element : type.children()) {
        elements.push_back(
            inside(fmt::format("tupleElement(assumeNotNull({}), {})", sql, elements.size() + 1), element));
      }
      const std::string tuple = fmt::format("tuple({})", fmt::join(elements, ", "));
      return wrapped.admits_null() ? fmt::format("if(isNull({}), NULL, {})", sql, tuple) : tuple;
    }
    default: return fmt::format("arrayMap({} -> {}, {})", item, inside(item, type.child(0)), sql);
  }
}

}  // namespace

bool has_far_day(const Value& value) {
  return has_day(value, [](std::int64_t day) { return day < first_near_day || day > last_near_day; });
}

Type with_days_as_counts(const Type& type) {
  if (types::unwrapped(type).kind() == TypeKind::date32) {
    const Type& count = types::plain(TypeKind::int32);
    return type.admits_null() ? types::nullable(count) : count;
  }
  if (type.children().empty() || type.layout() == Layout::string) return type;
  std::vector<Type> children;
  for (const Type& child : type.children()) children.push_back(with_days_as_counts(child));
  return types::with_children(type, std::move(children));
}

std::string days_from_counts(const Value& value, const Type& type, std::string_view counts, bool only_reads) {
  const bool has_early_day = has_day(value, [](std::int64_t day) { return day < first_near_day; });
  const auto to_day = [&](const std::string& count) {
    if (!has_early_day) return fmt::format("({} + {})", epoch_sql, count);
    if (only_reads) {
      return fmt::format("({0} + if({1} AND {2} < {3}, {3}, {2}))", epoch_sql, lacks_early_days_sql, count,
                         first_near_day);
    }
    // VALUES takes only constants, which a throwIf never is. There, a toInt8 that fails would give NULL.
    return fmt::format("({} + accurateCast(if({}, 'this server has no Date32 before 1900', '0'), 'Int8') + {})",
                       epoch_sql, lacks_early_days_sql, count);
  };
  return at_each_day(std::string(counts), type, to_day, 0);
}

}  // namespace colwire::client
