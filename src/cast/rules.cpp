#include "cast/rules.hpp"

#include <array>

#include "cast/misfit.hpp"
#include "cast/times.hpp"

namespace colwire::casting {
namespace {

enum class Distance { close, far };

struct Rule {
  Sorts from;
  Sorts to;
  Conversion* conversion;
  Distance distance;
};

// The first rule for a pair applies. docs/types.md has this table in words.
constexpr auto rules = [] {
  using namespace sort;
  using enum Distance;
  constexpr Sorts amounts = integer | decimal;
  constexpr Sorts counts = times | enumeration | ipv4;
  return std::to_array<Rule>({
      {any, variant, into_variant, close},

      {amounts, amounts, same_amount, close},
      {amounts | real, real, to_float, close},
      {integer, counts, same_count, close},
      {counts, integer, same_count, close},
      {real, amounts | times | enumeration, from_float, far},
      {decimal, times, same_amount, far},
      {times, decimal, same_amount, far},
      {times | enumeration, real, to_float, far},

      {day, day, same_time, close},
      {instant, instant, same_time, close},
      {duration, duration, same_time, close},
      {months, months, same_time, close},
      {day, instant, start_of_day, far},
      {instant, day, day_of_instant, far},

      {ipv4, ipv4, same_count, close},
      {ipv4, ipv6, ipv4_to_ipv6, far},
      {ipv6, ipv4, ipv6_to_ipv4, far},
      {uuid, uuid, same_identifier, close},
      {ipv6, ipv6, same_identifier, close},
      {uuid | ipv6, integer | fixed_string | ipv6, same_identifier, far},
      {integer, ipv6, same_identifier, far},
      {fixed_string, integer | uuid | ipv6, same_identifier, far},

      {texts, texts | enumeration, same_bytes, close},
      {string, state, same_bytes, close},
      {state, string, same_bytes, far},
      {enumeration, texts | enumeration, same_label, close},
      {texts, any & ~state, parsed, far},
      {any, string, printed, far},

      {list | map, list | map, each_item, close},
      {tuple, tuple, each_element, close},
      {tuple, map, zipped, far},
      {object, object, each_path, close},
      {tuple | map, object, through_json_text, far},
  });
}();

}  // namespace

Sorts sort_of(const Type& type) {
  using enum TypeKind;
  switch (type.kind()) {  // With no default, so that a new kind is a warning here.
    case nothing:
    case nullable:
    case low_cardinality: return 0;
    // clang-format off
    case boolean: case uint8: case uint16: case uint32: case uint64: case uint128: case uint256:
    case int8: case int16: case int32: case int64: case int128: case int256: return sort::integer;
    case bfloat16: case float32: case float64: return sort::real;
    case decimal: return sort::decimal;
    case date: case date32: return sort::day;
    case datetime: case datetime64: return sort::instant;
    case time: case time64: return sort::duration;
    case interval: return nanoseconds_per_tick(type) ? sort::duration : sort::months;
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
    const bool allowed = rule.distance == Distance::close || !policy.close_rules_only;
    if (allowed && (rule.from & source) != 0 && (rule.to & target) != 0) return *rule.conversion;
  }
  fail_types(from, to);
}

}  // namespace colwire::casting
