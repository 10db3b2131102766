#include "cast/rules.hpp"

#include <array>

#include "cast/misfit.hpp"
#include "cast/times.hpp"
#include "types/kind_table.hpp"

namespace colwire::casting {
namespace {

struct Rule {
  Sorts from;
  Sorts to;
  Conversion* conversion;
  Distance distance;
};

Column refused(const Column& values, const Type& to, const Policy& /*policy*/) { fail_types(values.type(), to); }

// The first rule for a pair applies. docs/types.md has this table in words.
constexpr auto rules = [] {
  using namespace sort;
  using enum Distance;
  constexpr Sorts amounts = integer | decimal;
  constexpr Sorts counts = times | enumeration | ipv4;
  return std::to_array<Rule>({
      {any, variant, into_variant, same_sort},

      // Their count says nothing without its unit: five seconds would be 5 or 5000000, as the source stores them.
      {interval | months, real | decimal | texts, refused, same_sort},

      {amounts, amounts, same_amount, same_sort},
      {amounts | real, real, to_float, same_sort},
      {integer, counts, same_count, bare_count},
      {counts, integer, same_count, bare_count},
      {real, amounts, from_float, other_sort},
      {real, times | enumeration, from_float, bare_count},
      {decimal, times, same_amount, bare_count},
      {times, decimal, same_amount, bare_count},
      {times | enumeration, real, to_float, bare_count},

      {day, day, same_time, same_sort},
      {instant, instant, same_time, same_sort},
      {duration, duration, same_time, same_sort},
      {months, months, same_time, same_sort},
      {day, instant, start_of_day, other_sort},
      {instant, day, day_of_instant, other_sort},

      {ipv4, ipv4, same_count, same_sort},
      {ipv4, ipv6, ipv4_to_ipv6, other_sort},
      {ipv6, ipv4, ipv6_to_ipv4, other_sort},
      {uuid, uuid, same_identifier, same_sort},
      {ipv6, ipv6, same_identifier, same_sort},
      {uuid | ipv6, integer | fixed_string | ipv6, same_identifier, bare_count},
      {integer, ipv6, same_identifier, bare_count},
      {fixed_string, integer | uuid | ipv6, same_identifier, other_sort},

      {texts, texts | enumeration, same_bytes, same_sort},
      {string, state, same_bytes, same_sort},
      {state, string, same_bytes, other_sort},
      {enumeration, texts | enumeration, same_label, same_sort},
      {texts, any & ~state, parsed, other_sort},
      {any, string, printed, other_sort},

      {list | map, list | map, each_item, same_sort},
      {tuple, tuple, each_element, same_sort},
      {tuple, map, zipped, other_sort},
      {object, object, each_path, same_sort},
      {tuple | map, object, through_json_text, other_sort},
  });
}();

}  // namespace

Sorts sort_of(const Type& type) {
  using enum TypeKind;
  switch (type.kind()) {
    case nothing:
    case nullable:
    case low_cardinality: return 0;
    // clang-format off
    case boolean: case COLWIRE_INTEGER_KINDS: return sort::integer;
    case bfloat16: case float32: case float64: return sort::real;
    case decimal: return sort::decimal;
    case date: case date32: return sort::day;
    case datetime: case datetime64: return sort::instant;
    case time: case time64: return sort::clock_time;
    case interval: return nanoseconds_per_tick(type) ? sort::interval : sort::months;
    case enum8: case enum16: return sort::enumeration;
    case array: case qbit: return sort::list;
    case variant: case dynamic: return sort::variant;
    // clang-format on
    case uuid: return sort::uuid;
    case ipv4: return sort::ipv4;
    case ipv6: return sort::ipv6;
    case string: return sort::string;
    case fixed_string: return sort::fixed_string;
    case tuple: return sort::tuple;
    case map: return sort::map;
    case json: return sort::object;
    case aggregate_function: return sort::state;
  }
  return 0;
}

Conversion& conversion_for(const Type& from, const Type& to, const Policy& policy) {
  const Sorts source = sort_of(from);
  const Sorts target = sort_of(to);
  for (const Rule& rule : rules) {
    const bool is_for_pair = (rule.from & source) != 0 && (rule.to & target) != 0;
    if (is_for_pair && rule.distance <= policy.reach) return *rule.conversion;
  }
  fail_types(from, to);
}

}  // namespace colwire::casting
