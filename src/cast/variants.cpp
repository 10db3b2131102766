// Into and out of Variant and Dynamic.

#include <algorithm>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "columns/column_data.hpp"
#include "columns/spread.hpp"
#include "types/make_type.hpp"

namespace colwire::casting {
namespace {

constexpr char no_alternative = '\xff';

/// All of `values` as the alternative `index` of a Variant.
Column as_alternative(const Column& values, std::size_t index, const Type& to) {
  std::vector<Column> alternatives;
  for (const Type& type : to.children()) alternatives.push_back(Column::empty(type));
  alternatives[index] = values;
  return make_variant(to, Buffer::filled(values.size(), static_cast<char>(index)), 1, std::move(alternatives));
}

/// Gives each value the nearest alternative that holds it, and of those the first. Rounding is the last resort.
class Chooser {
 public:
  Chooser(const Column& values, const Type& to, const Policy& policy) : values_(values), builder_(to) {
    Policy pass = policy;
    pass.round = pass.null_as_default = false;
    for (const Distance reach : {Distance::same_sort, Distance::other_sort, Distance::bare_count}) {
      pass.reach = reach;
      if (reach <= policy.reach) passes_.push_back(pass);
    }
    if (policy.round || policy.null_as_default) passes_.push_back(policy);
  }

  Column choose() {
    place(0, values_.size(), 0);
    return builder_.finish();
  }

 private:
  /// Appends `count` rows, which no attempt before `attempt` suits.
  void place(std::size_t first, std::size_t count, std::size_t attempt) {
    const std::span<const Type> alternatives = builder_.type().children();
    for (; attempt < passes_.size() * alternatives.size(); ++attempt) {
      const std::size_t index = attempt % alternatives.size();
      try {
        const Policy& pass = passes_[attempt / alternatives.size()];
        const Column converted = convert(values_.slice(first, count), alternatives[index], pass);
        for (std::size_t row = 0; row < count; ++row) append_row(builder_.alternative(index), converted, row);
        return;
      } catch (const Misfit& misfit) {
        // A composite may be empty, or hold other types, in its other rows.
        if (count == 1 || (misfit.error.cause() == detail::Cause::no_conversion && values_.children().empty()))
          continue;
      }
      place(first, count / 2, attempt);
      return place(first + count / 2, count - count / 2, attempt);
    }
    fail_to_fit(values_, first, builder_.type());
  }

  const Column& values_;
  Builder builder_;
  std::vector<Policy> passes_;
};

/// Whether it is a tuple with an element named for each alternative, which is how a Variant goes into Arrow.
bool names_alternatives(const Type& from, const Type& to) {
  const auto is_named = [&](const Type& one) { return std::ranges::count(from.child_names(), one.name()) == 1; };
  return from.kind() == TypeKind::tuple && from.children().size() == to.children().size() &&
         std::ranges::all_of(to.children(), is_named);
}

Column from_named_alternatives(const Column& values, const Type& to, const Policy& policy) {
  const std::span<const std::string> names = values.type().child_names();
  Buffer discriminators = Buffer::filled(values.size(), no_alternative);
  std::vector<Column> alternatives;
  for (const Type& type : to.children()) {
    const Column& element = values.child(std::ranges::find(names, type.name()) - names.begin());
    const Buffer nulls = nulls_of(element);
    std::vector<std::uint64_t> rows;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (nulls.data()[row] != 0) continue;
      rows.push_back(row);
      if (std::exchange(discriminators.data()[row], static_cast<char>(alternatives.size())) != no_alternative) {
        throw Misfit({ErrorCode::type_mismatch,
                      fmt::format("a value of {} has more than one of its alternatives", excerpt(to.name()))},
                     row);
      }
    }
    alternatives.push_back(with_rows([&] { return convert(element.take(rows), type, policy); },
                                     [&](std::size_t nth) { return rows[nth]; }));
  }
  return make_variant(to, std::move(discriminators), 1, std::move(alternatives));
}

std::size_t row_of_alternative(const Column& variant, std::size_t index, std::size_t position) {
  std::size_t row = 0;
  while (variant.indexes()[row] != index || variant.positions()[row] != position) ++row;
  return row;
}

}  // namespace

Column into_variant(const Column& values, const Type& to, const Policy& policy) {
  if (to.kind() == TypeKind::dynamic) {
    if (!types::fits_in_variant(values.type())) fail_types(values.type(), to);
    return make_variant(to, Buffer::filled(values.size(), 0), 1, {convert(values, values.type(), policy)});
  }
  if (const auto own = std::ranges::find(to.children(), values.type()); own != to.children().end()) {
    return as_alternative(convert(values, *own, policy), own - to.children().begin(), to);
  }
  if (names_alternatives(values.type(), to)) return from_named_alternatives(values, to, policy);
  return Chooser(values, to, policy).choose();
}

Column each_alternative(const Column& values, const Type& to, const Policy& policy) {
  // The NULLs are put in at the end.
  const Type& inner = to.layout() == Layout::nullable ? to.child(0) : to;

  std::vector<Column> converted;
  std::vector<std::size_t> used;
  for (const Column& alternative : values.children()) {
    const std::size_t index = converted.size();
    if (alternative.size() != 0) used.push_back(index);
    // Between variants, LowCardinality(T) and T are different alternatives.
    const bool keeps_dictionary = alternative.type().layout() == Layout::dictionary && is_in(to, sort::variant);
    converted.push_back(
        with_rows([&] { return (keeps_dictionary ? into_variant : convert)(alternative, inner, policy); },
                  [&](std::size_t position) { return row_of_alternative(values, index, position); }));
  }
  Policy done = policy;
  done.bounds = Bounds::never;
  const bool is_whole = used.size() == 1 && converted[used.front()].size() == values.size();
  if (is_whole) return convert(converted[used.front()], to, done);
  const Buffer nulls = nulls_of(values);
  const std::span<const std::uint8_t> gaps = nulls.as<std::uint8_t>();
  if (used.size() == 1) return convert_between_nulls(converted[used.front()], gaps, to, done);

  Builder merged(inner);
  const Indexes indexes = values.indexes();
  const std::span<const std::uint32_t> positions = values.positions();
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (gaps[row] == 0) append_row(merged, converted[indexes[row]], positions[row]);
  }
  return convert_between_nulls(merged.finish(), gaps, to, done);
}

}  // namespace colwire::casting
