#include "states/combinators.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "types/make_type.hpp"

namespace colwire::states {
namespace {

/// Each combinator is a level of recursion.
constexpr std::size_t longest_name = 128;

State resolve(std::string_view name, Call call);

Type take_last(Call& call) {
  require_known(!call.arguments.empty());
  Type last = std::move(call.arguments.back());
  call.arguments.pop_back();
  return last;
}

void take_items(Call& call) {
  require_known(!call.arguments.empty());
  for (Type& type : call.arguments) {
    require_known(type.kind() == TypeKind::array);
    type = Type(type.child(0));
  }
}

/// The result is no longer one that can be NULL.
State contained(State state) {
  if (state.result != Result::counter) state.result = Result::container;
  return state;
}

/// Servers honour a version through this combinator, but announce none. Those that have versions of uniq do for it.
State unannounced(State state) {
  if (state.family != Versioned::uniq) state.follows_revision = false;
  return state;
}

State apply_if(std::string_view inner, Call call) {
  take_last(call);
  return resolve(inner, std::move(call));
}

State apply_array(std::string_view inner, Call call) {
  take_items(call);
  return resolve(inner, std::move(call));
}

State apply_or_default(std::string_view inner, Call call) {
  State state = resolve(inner, std::move(call));
  append(state.shape, bytes(1));
  return unannounced(std::move(state));
}

State apply_or_null(std::string_view inner, Call call) { return contained(apply_or_default(inner, std::move(call))); }

State apply_merge(std::string_view inner, Call call) {
  const Type state = first_of(call);
  require_known(state.kind() == TypeKind::aggregate_function);
  call.arguments = state.node().children;
  return unannounced(resolve(inner, std::move(call)));
}

State apply_for_each(std::string_view inner, Call call) {
  call.version_withheld = true;
  State state = apply_array(inner, std::move(call));
  state.shape = sequence({number(8), repeated(std::move(state.shape))});
  return contained(std::move(state));
}

State apply_map(std::string_view inner, Call call) {
  const Type map = first_of(call);
  require_known(map.kind() == TypeKind::map);
  call.version_withheld = true;
  call.arguments = {map.child(0).child(1)};
  State state = resolve(inner, std::move(call));
  const Type& key = types::unwrapped(map.child(0).child(0));
  const bool kept_as_string = key.kind() == TypeKind::fixed_string || key.kind() == TypeKind::ipv6;
  state.shape = list(sequence({kept_as_string ? string() : row_form(key), state.shape}));
  return contained(std::move(state));
}

/// One state for each step from a start to an end.
State apply_resample(std::string_view inner, Call call) {
  require_known(call.parameters.size() >= 3);
  const auto range = call.parameters.last(3);
  const std::int64_t start = integer(range[0]);
  const std::int64_t end = integer(range[1]);
  const std::int64_t step = integer(range[2]);
  require_known(start < end && step > 0);
  const std::uint64_t length = static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(start);
  call.parameters = call.parameters.first(call.parameters.size() - 3);
  take_last(call);
  State state = resolve(inner, std::move(call));
  state.shape = repeated((length - 1) / static_cast<std::uint64_t>(step) + 1, std::move(state.shape));
  return contained(std::move(state));
}

State apply_arg_extreme(std::string_view inner, Call call) {
  const Type key = take_last(call);
  State state = resolve(inner, std::move(call));
  append(state.shape, single_value(key));
  return state;
}

/// Only the set of arguments is kept: the function sees them when the state is finalized.
State apply_distinct(std::string_view inner, Call call) {
  require_known(!call.arguments.empty());
  const Type& first = call.arguments.front();
  const bool raw =
      call.arguments.size() == 1 && is_kept_raw(first) && (is_number(first) || !first.enum_items().empty());
  const Shape key = raw ? bytes(first.width()) : string();
  State state = resolve(inner, std::move(call));
  state.shape = list(key);
  return state;
}

struct Combinator {
  std::string_view suffix;
  State (*apply)(std::string_view inner, Call call);
};

constexpr auto combinators = std::to_array<Combinator>({
    {"If", apply_if},
    {"Array", apply_array},
    {"OrDefault", apply_or_default},
    {"OrNull", apply_or_null},
    {"Merge", apply_merge},
    {"ForEach", apply_for_each},
    {"Map", apply_map},
    {"Resample", apply_resample},
    {"ArgMin", apply_arg_extreme},
    {"ArgMax", apply_arg_extreme},
    {"Distinct", apply_distinct},
});

Result result_of(const Function& function, const Call& call) {
  if (function.result != Result::argument) return function.result;
  if (call.arguments.front().kind() == TypeKind::tuple) return Result::tuple;
  return types::fits_in_nullable(call.arguments.front()) ? Result::scalar : Result::container;
}

State resolve_without_nulls(std::string_view name, Call call) {
  // sumMap is a function of its own for arrays, but `sum` with a combinator for a Map.
  const bool over_map = name.ends_with("Map") && !call.arguments.empty() && call.arguments[0].kind() == TypeKind::map;
  if (const Function* function = over_map ? nullptr : find_function(name)) {
    if (call.version_withheld && function->family != Versioned::uniq) {
      call.version = function->family == Versioned::quantile_deterministic ? 0 : 1;
    }
    Shape shape = function->shape(call);
    const Result result = result_of(*function, call);
    return {std::move(shape), std::move(call), result, function->family};
  }
  for (const auto& [suffix, apply] : combinators) {
    if (name.ends_with(suffix)) return apply(name.substr(0, name.size() - suffix.size()), std::move(call));
  }
  throw UnknownLayout{};
}

/// Whether Nullable arguments make a server write a flag that says if any row had no NULL.
bool is_flagged(std::string_view name, Result result, std::size_t arguments, std::size_t first_nullable) {
  if (name == "count" || name == "intervalLengthSum") return false;
  if (result == Result::counter) return true;
  // A NULL condition is just false.
  if (name.ends_with("If")) return result == Result::scalar && first_nullable + 1 < arguments;
  return result != Result::container || arguments > 1;
}

State resolve(std::string_view name, Call call) {
  std::size_t first_nullable = call.arguments.size();
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    Type& type = call.arguments[i];
    if (type.admits_null()) first_nullable = std::min(first_nullable, i);
    type = Type(types::unwrapped(type));
    require_known(type.kind() != TypeKind::nothing && type.layout() != Layout::variant);
  }
  const std::size_t count = call.arguments.size();
  State state = resolve_without_nulls(name, std::move(call));
  if (first_nullable < count && is_flagged(name, state.result, count, first_nullable)) {
    state.shape = optional(std::move(state.shape));
  }
  return state;
}

}  // namespace

std::optional<State> try_describe(const Type& type) {
  const TypeNode& node = type.node();
  if (node.call.name.size() > longest_name) return std::nullopt;
  try {
    return resolve(node.call.name, {node.children, node.call.parameters, node.state_version});
  } catch (const UnknownLayout&) {
    return std::nullopt;
  }
}

State describe(const Type& type) {
  const TypeNode& node = type.node();
  std::optional<State> state = try_describe(type);
  if (!state) {
    fail(ErrorCode::unsupported,
         "the layout of the states of the function {} in {} is not known, and states have no length to skip them by; "
         "select finalizeAggregation(column) instead",
         excerpt(node.call.name), excerpt(type.name()));
  }
  if (node.state_version > (state->family ? 1U : 0U)) {
    fail(ErrorCode::unsupported,
         "version {} of the states of the function {} is not known; select finalizeAggregation(column) instead",
         node.state_version, excerpt(node.call.name));
  }
  return std::move(*state);
}

}  // namespace colwire::states
