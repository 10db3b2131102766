#include "states/functions.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/split.hpp"
#include "types/kind_table.hpp"

// Every layout here has been compared with a server's bytes, except those of uniqTheta and of version 1 of uniq.

namespace colwire::states {
namespace {

// Sums and moments

Shape count(const Call& /*call*/) { return varuint(); }

std::size_t sum_width(const Type& type) {
  const bool scaled =
      type.kind() == TypeKind::decimal || type.kind() == TypeKind::datetime64 || type.kind() == TypeKind::time64;
  return std::max<std::size_t>(ordered_width(type), scaled ? 16 : 8);
}

Shape sum(const Call& call) { return bytes(sum_width(first_of(call))); }
Shape sum_and_count(const Call& call) { return sequence({sum(call), varuint()}); }
Shape one_number(const Call& call) { return bytes(arithmetic_width(first_of(call))); }

Shape sum_kahan(const Call& call) { return first_of(call).kind() == TypeKind::decimal ? sum(call) : bytes(16); }

Shape avg_weighted(const Call& call) {
  number_width(first_of(call, 2));
  const Type& weight = call.arguments[1];
  const bool counts = number_width(weight) <= 8 && is_unsigned_integer(weight.stored_as());
  return sequence({bytes(8), counts ? varuint() : bytes(8)});
}

template <std::size_t arguments, std::size_t sums>
Shape moments(const Call& call) {
  first_of(call, arguments);
  for (const Type& type : call.arguments) arithmetic_width(type);
  const bool narrow =
      std::ranges::all_of(call.arguments, [](const Type& type) { return type.kind() == TypeKind::float32; });
  return bytes(sums * (narrow ? 4 : 8));
}

template <std::size_t sums>
Shape stable_moments(const Call& /*call*/) {
  return sequence({varuint(), bytes(sums * 8)});
}

Shape delta_sum(const Call& call) { return bytes(3 * number_width(first_of(call)) + 1); }

Shape delta_sum_timestamp(const Call& call) {
  const std::size_t value_width = ordered_width(first_of(call, 2));
  return bytes(3 * value_width + 2 * ordered_width(call.arguments[1]) + 1);
}

template <std::size_t size>
Shape always(const Call& /*call*/) {
  return bytes(size);
}

/// Whether it is empty, or else the leftmost and the rightmost point.
Shape bounding_ratio(const Call& /*call*/) { return sequence({number(1), choice({{0, 0, bytes(32)}, {1, 1, {}}})}); }

// Chosen values

Shape one_value(const Call& call) { return single_value(first_of(call)); }
Shape any_heavy(const Call& call) { return sequence({one_value(call), bytes(8)}); }

Shape value_and_key(const Call& call) {
  const Type& value = first_of(call, 2);
  return sequence({single_value(value), single_value(call.arguments[1])});
}

// Distinct values

Shape uniq(const Call& call) {
  const auto sample = [](std::size_t hash_width) { return sequence({bytes(1), list(bytes(hash_width))}); };
  if (call.version == 0) return marked(sample(4));
  // Flag 1: a sample of 64-bit hashes follows. Flag 2: there can be none. They exclude each other.
  const Shape both = sequence({sample(4), sample(8)});
  return marked(sequence({number(1), choice({{0, 0, sample(4)}, {1, 1, both}, {2, 2, sample(4)}})}));
}

/// The kind of the argument, or `tuple` for several.
TypeKind only_kind(const Call& call) { return call.arguments.size() == 1 ? call.arguments[0].kind() : TypeKind::tuple; }

/// The width of the keys in a set: the argument's own if it has a set for itself, or else that of a hash.
std::size_t key_width(const Call& call, std::size_t hash_width) {
  require_known(!call.arguments.empty());
  const Type& type = call.arguments.front();
  const TypeKind kind = type.kind();
  const bool own = is_kept_raw(type) || kind == TypeKind::date32 || kind == TypeKind::uuid || kind == TypeKind::ipv6;
  return call.arguments.size() == 1 && own ? type.width() : hash_width;
}

Shape uniq_exact(const Call& call) { return list(bytes(key_width(call, 16))); }

Shape uniq_theta(const Call& /*call*/) { return string(); }

/// The values are dropped once there are more than the parameter says.
Shape uniq_up_to(const Call& call) {
  const std::int64_t most = call.parameters.empty() ? 5 : integer(call.parameters.front());
  require_known(most >= 0 && most <= 100);
  const auto kept = static_cast<std::uint64_t>(most);
  std::size_t width = std::min<std::size_t>(key_width(call, 8), 8);
  if (only_kind(call) == TypeKind::ipv4) width = 8;
  // Of the wide values, only these two are kept whole. The others, UInt128 too, are hashed.
  if (only_kind(call) == TypeKind::uuid || only_kind(call) == TypeKind::int128) width = 16;
  const Shape values = repeated(bytes(width));
  return sequence({number(1), choice({{0, kept, values}, {kept + 1, kept + 1, {}}})});
}

Shape entropy(const Call& call) {
  const bool own = only_kind(call) == TypeKind::time || (call.arguments.size() == 1 && is_kept_raw(call.arguments[0]));
  return list(bytes((own ? call.arguments[0].width() : 16) + 8));
}

Shape uniq_hll12(const Call& call) {
  const bool hashed = only_kind(call) == TypeKind::uuid || only_kind(call) == TypeKind::ipv6;
  return sequence({number(1), choice({{0, 0, list(bytes(hashed ? 8 : key_width(call, 8)))}, {1, 1, bytes(2650)}})});
}

/// A small set, a hash table or a HyperLogLog, whose size follows from a precision of 12 to 20 bits.
Shape combined(const Call& call, std::size_t hash_width) {
  constexpr std::array<std::size_t, 9> sizes32{2650, 5206, 10322, 20558, 41036, 81992, 163908, 327744, 655420};
  constexpr std::array<std::size_t, 9> sizes64{3290, 6358, 12498, 24782, 49356, 98504, 196804, 393408, 786620};
  const std::int64_t precision = call.parameters.empty() ? 17 : integer(call.parameters.front());
  require_known(precision >= 12 && precision <= 20);
  const std::size_t size = (hash_width == 4 ? sizes32 : sizes64)[static_cast<std::size_t>(precision - 12)];
  return sequence({number(1), choice({{1, 2, list(bytes(hash_width))}, {3, 3, bytes(size)}})});
}

Shape uniq_combined(const Call& call) {
  const TypeKind kind = only_kind(call);
  return combined(call, kind == TypeKind::string || kind == TypeKind::fixed_string || kind == TypeKind::ipv6 ? 8 : 4);
}

Shape uniq_combined64(const Call& call) { return combined(call, 8); }

Shape bitmap_of(const Type& type) {
  require_known(is_integer(type.stored_as()) && type.width() <= 8);
  return sequence({number(1), choice({{0, 0, list(bytes(type.width()))}, {1, 1, string()}})});
}

Shape bitmap(const Call& call) { return bitmap_of(first_of(call)); }

Shape bitmap_of_bitmaps(const Call& call) {
  const Type& state = first_of(call);
  require_known(state.kind() == TypeKind::aggregate_function && state.children().size() == 1);
  return marked(sequence({bytes(call.version == 0 ? 0 : 1), bitmap_of(state.child(0))}));
}

// Gathered values

Shape gathered(const Type& type) { return is_kept_raw(type) ? bytes(type.width()) : string(); }
Shape group_array(const Call& call) { return list(gathered(first_of(call))); }
Shape group_array_last(const Call& call) { return sequence({group_array(call), bytes(8)}); }
Shape group_array_sample(const Call& call) { return sequence({group_array(call), bytes(8), string()}); }

Shape group_concat(const Call& call) {
  require_known(call.parameters.size() <= 1);  // With a limit, offsets follow.
  return string();
}

Shape group_array_insert_at(const Call& call) {
  return list(sequence({number(1), choice({{0, 0, row_form(first_of(call, 2))}, {1, 1, {}}})}));
}

Shape group_array_sorted(const Call& call) {
  const Type& type = first_of(call);
  return list(is_kept_raw(type) ? bytes(type.width()) : optional(row_form(type)));
}

Shape moving_sum(const Call& call) { return list(sum(call)); }

Shape moving_average(const Call& call) {
  return list(first_of(call).kind() == TypeKind::decimal ? sum(call) : bytes(8));
}

/// Counters with their errors, then the filter's weights.
template <std::size_t arguments>
Shape top_k(const Call& call) {
  return sequence({list(sequence({gathered(first_of(call, arguments)), varuint(), varuint()})), list(varuint())});
}

Shape map_of_arrays(const Call& call) {
  Shape entry;
  for (const Type& type : map_entry(call)) append(entry, row_form(type));
  return marked(list(entry));
}

// Quantiles

/// A capacity, the number of values seen, a random generator, and the values kept.
Shape reservoir(const Call& call) {
  return sequence({number(8), smaller_number(8), string(), repeated(bytes(ordered_width(first_of(call))))});
}

Shape deterministic_reservoir(const Call& call) {
  // A value and a 32-bit hash, padded as a C struct is.
  const std::size_t width = ordered_width(first_of(call, 2));
  const std::size_t pair_width = width <= 4 ? 8 : width + 8;
  return marked(sequence({number(8), bytes(8), repeated(bytes(pair_width)), bytes(call.version == 0 ? 0 : 1)}));
}

Shape all_values(const Call& call) { return list(bytes(ordered_width(first_of(call)))); }
Shape weighted_values(const Call& call) { return list(bytes(ordered_width(first_of(call, 2)) + 8)); }
Shape t_digest(const Call& /*call*/) { return list(bytes(8)); }
Shape bfloat16_histogram(const Call& /*call*/) { return list(bytes(10)); }

Shape greenwald_khanna(const Call& call) {
  return sequence({bytes(24), number(8), repeated(bytes(ordered_width(first_of(call)) + 16))});
}

/// A few values, many values, or a histogram. That is sparse until the values are more than half its buckets.
Shape timing(const Call& /*call*/) {
  constexpr std::uint64_t end = 30'000;
  constexpr std::uint64_t buckets = 1024 + (end - 1024) / 16;
  const Shape bucket = sequence({number(2), choice({{0, end - 1, bytes(8)}, {end, end, {}}})});
  const Shape histogram =
      choice({{0, buckets / 2, repeated_until(end, bucket)}, {buckets / 2 + 1, UINT64_MAX, bytes(8 * buckets)}});
  return sequence({number(1), choice({{1, 1, sequence({number(2), repeated(bytes(2))})},
                                      {2, 2, sequence({number(8), repeated(bytes(2))})},
                                      {3, 3, sequence({number(8), histogram})}})});
}

Shape histogram(const Call& /*call*/) { return sequence({bytes(16), list(bytes(16))}); }

// Events

/// Whether they are sorted, then each event's time and `extra` bytes.
template <std::size_t extra>
Shape events(const Call& call) {
  require_known(!call.arguments.empty());
  return sequence({bytes(1), number(8), repeated(bytes(ordered_width(call.arguments.front()) + extra))});
}

Shape window_funnel(const Call& call) {
  require_known(std::ranges::find(call.parameters, "'strict_once'", &Parameter::text) == call.parameters.end());
  return events<1>(call);
}

Shape interval_length_sum(const Call& call) {
  return sequence({bytes(1), number(8), repeated(bytes(2 * ordered_width(first_of(call, 2))))});
}

using enum Result;

// Names are those that servers write in types. They resolve aliases such as `median` before that.
constexpr auto functions = std::to_array<Function>({
    {"count", counter, count},
    {"sum", scalar, sum},
    {"sumKahan", scalar, sum_kahan},
    {"sumWithOverflow groupBitAnd groupBitOr groupBitXor", scalar, one_number},
    {"avg", scalar, sum_and_count},
    {"sumCount", container, sum_and_count},
    {"avgWeighted", scalar, avg_weighted},
    {"deltaSum", counter, delta_sum},
    {"deltaSumTimestamp", counter, delta_sum_timestamp},
    {"boundingRatio", scalar, bounding_ratio},
    {"exponentialMovingAverage", scalar, always<16>},
    {"simpleLinearRegression", container, always<40>},
    {"studentTTest welchTTest", container, always<48>},
    {"meanZTest", container, always<32>},
    {"varPop varSamp stddevPop stddevSamp", scalar, moments<1, 3>},
    {"skewPop skewSamp", scalar, moments<1, 4>},
    {"kurtPop kurtSamp", scalar, moments<1, 5>},
    {"covarPop covarSamp", scalar, moments<2, 4>},
    {"corr", scalar, moments<2, 6>},
    {"varPopStable varSampStable stddevPopStable stddevSampStable", scalar, stable_moments<2>},
    {"covarPopStable covarSampStable", scalar, stable_moments<3>},
    {"corrStable", scalar, stable_moments<5>},

    {"min max any anyLast", argument, one_value},
    {"anyHeavy", argument, any_heavy},
    {"argMin argMax", argument, value_and_key},
    {"argAndMin argAndMax", container, value_and_key},

    {"uniq", counter, uniq, Versioned::uniq},
    {"uniqExact", counter, uniq_exact},
    {"uniqHLL12", counter, uniq_hll12},
    {"uniqCombined", scalar, uniq_combined},
    {"uniqCombined64", scalar, uniq_combined64},
    {"uniqTheta", counter, uniq_theta},
    {"uniqUpTo", counter, uniq_up_to},
    {"entropy", scalar, entropy},
    {"groupBitmap", scalar, bitmap},
    {"groupBitmapAnd groupBitmapOr groupBitmapXor", scalar, bitmap_of_bitmaps, Versioned::bitmap},

    {"groupArray groupUniqArray", container, group_array},
    {"groupArrayLast", container, group_array_last},
    {"groupArraySample", container, group_array_sample},
    {"groupArraySorted", container, group_array_sorted},
    {"groupArrayInsertAt", container, group_array_insert_at},
    {"groupArrayMovingSum", container, moving_sum},
    {"groupArrayMovingAvg", container, moving_average},
    {"groupConcat", scalar, group_concat},
    {"topK approx_top_k", container, top_k<1>},
    {"topKWeighted approx_top_sum", container, top_k<2>},
    {"sumMap minMap maxMap sumMappedArrays minMappedArrays maxMappedArrays "
     "sumMapWithOverflow sumMapFiltered sumMapFilteredWithOverflow",
     container, map_of_arrays, Versioned::sum_map},

    {"quantile median", scalar, reservoir},
    {"quantiles", counter, reservoir},
    {"quantileDeterministic medianDeterministic", scalar, deterministic_reservoir, Versioned::quantile_deterministic},
    {"quantilesDeterministic", counter, deterministic_reservoir, Versioned::quantile_deterministic},
    {"quantileExact quantileExactLow quantileExactHigh quantileExactInclusive quantileExactExclusive", scalar,
     all_values},
    {"quantilesExact quantilesExactLow quantilesExactHigh quantilesExactInclusive quantilesExactExclusive", counter,
     all_values},
    {"quantileExactWeighted quantileInterpolatedWeighted quantileExactWeightedInterpolated", scalar, weighted_values},
    {"quantilesExactWeighted quantilesInterpolatedWeighted quantilesExactWeightedInterpolated", counter,
     weighted_values},
    {"quantileTDigest quantileTDigestWeighted", scalar, t_digest},
    {"quantilesTDigest quantilesTDigestWeighted", counter, t_digest},
    {"quantileTiming quantileTimingWeighted", scalar, timing},
    {"quantilesTiming quantilesTimingWeighted", counter, timing},
    {"quantileBFloat16 quantileBFloat16Weighted", scalar, bfloat16_histogram},
    {"quantilesBFloat16", counter, bfloat16_histogram},
    {"quantilesBFloat16Weighted", container, bfloat16_histogram},
    {"quantileGK", scalar, greenwald_khanna},
    {"quantilesGK", counter, greenwald_khanna},
    {"histogram", container, histogram},

    {"windowFunnel", scalar, window_funnel},
    {"sequenceMatch sequenceCount", scalar, events<8>},
    {"intervalLengthSum", scalar, interval_length_sum},
    {"retention", container, always<4>},
});

}  // namespace

const Function* find_function(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Function*> all;
    for (const Function& function : functions) {
      for (std::string_view names = function.names; !names.empty();) all.emplace(take_until(names, ' '), &function);
    }
    return all;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

std::vector<Type> map_entry(const Call& call) {
  const bool in_tuple = call.arguments.size() == 1 && call.arguments[0].kind() == TypeKind::tuple;
  std::vector<Type> entry;
  for (const Type& array : in_tuple ? call.arguments[0].children() : std::span(call.arguments)) {
    require_known(array.kind() == TypeKind::array);
    entry.push_back(entry.empty() || call.version == 0 ? array.child(0) : widened(array.child(0)));
  }
  require_known(entry.size() >= 2);
  return entry;
}

}  // namespace colwire::states
