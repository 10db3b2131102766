// NULLs and dictionaries, which wrap values of any type. rules.cpp says what becomes of the values inside.

#include "cast/cast.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "columns/column_data.hpp"
#include "columns/dictionary.hpp"
#include "columns/spread.hpp"

namespace colwire {
namespace casting {
namespace {

using Gaps = std::span<const std::uint8_t>;

bool can_store_more_than_it_shows(const Type& type) {
  if (type.layout() == Layout::fixed) return is_in(type, sort::day | sort::instant | sort::duration | sort::decimal);
  const bool wraps = type.layout() == Layout::nullable || is_in(type, sort::list | sort::map | sort::tuple);
  return wraps && std::ranges::any_of(type.children(), can_store_more_than_it_shows);
}

bool is_already(const Type& from, const Type& to, const Policy& policy) {
  return from == to && (policy.bounds != Bounds::always || !can_store_more_than_it_shows(to));
}

Buffer copy_of(Gaps gaps) {
  Buffer copy;
  copy.append(bytes_of(gaps.data(), gaps.size()));
  return copy;
}

std::size_t first_gap(Gaps gaps) {
  return std::ranges::find_if(gaps, [](std::uint8_t gap) { return gap != 0; }) - gaps.begin();
}

/// Rows that lie under a NULL must be readable too. Where there is no default, the first value stands in.
Column fill_hidden_gaps(const Column& values, Gaps gaps) {
  if (has_default(values.type()) || values.size() == 0) return fill_gaps(values, gaps);
  Builder builder(values.type());
  std::size_t next = 0;
  for (const std::uint8_t gap : gaps) append_row(builder, values, gap != 0 ? 0 : next++);
  return builder.finish();
}

Column from_nullable(const Column& column, const Type& to, const Policy& policy) {
  const Column& values = column.child(0);
  if (values.type().kind() == TypeKind::nothing) return convert(values, to, policy);
  if (to.layout() == Layout::nullable && is_already(values.type(), to.child(0), policy)) {
    return with_type(column, to, {values});
  }
  // Only the rows that are not NULL are converted, so what lies under a NULL never matters.
  return convert_between_nulls(without_gaps(values, column.null_map()), column.null_map(), to, policy);
}

}  // namespace

Column fill_gaps(const Column& values, Gaps gaps) {
  if (values.size() == gaps.size() || has_default(values.type())) return spread(values, gaps);
  const std::string type = excerpt(values.type().name());
  throw Misfit({ErrorCode::type_mismatch, type + " has no default value to stand for a missing one"}, first_gap(gaps));
}

Column convert_between_nulls(const Column& present, Gaps gaps, const Type& to, const Policy& policy) {
  if (present.size() == gaps.size()) return convert(present, to, policy);
  if (to.layout() == Layout::dictionary) {
    return encode_dictionary(to, convert_between_nulls(present, gaps, to.child(0), policy));
  }
  if (!to.admits_null() && to.kind() != TypeKind::nothing && !policy.null_as_default) {
    const Error error(ErrorCode::type_mismatch, fmt::format("cannot put NULL into {}", excerpt(to.name())));
    throw Misfit(error.with({"to make it zero or empty", "null_as_default"}), first_gap(gaps));
  }
  const bool nullable = to.layout() == Layout::nullable;
  const Column values = with_rows([&] { return convert(present, nullable ? to.child(0) : to, policy); },
                                  [&](std::size_t nth) { return row_between_gaps(gaps, nth); });
  return nullable ? make_nullable(to, copy_of(gaps), fill_hidden_gaps(values, gaps)) : fill_gaps(values, gaps);
}

Column convert(const Column& column, const Type& to, const Policy& policy) {
  const Type& from = column.type();
  if (is_already(from, to, policy)) return column;
  if (column.size() == 0) return Column::empty(to);
  if (from.kind() == TypeKind::nothing) {
    return convert_between_nulls(Column(), Buffer::filled(column.size(), 1).as<std::uint8_t>(), to, policy);
  }
  if (from.layout() == Layout::dictionary) return convert(decode_dictionary(column), to, policy);
  if (to.layout() == Layout::dictionary) return encode_dictionary(to, convert(column, to.child(0), policy));
  if (from.layout() == Layout::nullable) return from_nullable(column, to, policy);
  if (from.layout() == Layout::variant) return each_alternative(column, to, policy);
  if (to.layout() == Layout::nullable) {
    return make_nullable(to, Buffer::filled(column.size(), 0), convert(column, to.child(0), policy));
  }
  return conversion_for(from, to, policy)(column, to, policy);
}

Column cast_around_gaps(const Column& column, std::span<const std::uint8_t> gaps, const Field& field,
                        const Policy& policy, std::uint64_t rows_before) {
  if (gaps.empty()) return cast_field(column, field, policy, rows_before);
  return in_field(field.name, rows_before, [&] {
    const Column present = with_rows([&] { return convert(without_gaps(column, gaps), field.type, policy); },
                                     [&](std::size_t nth) { return row_between_gaps(gaps, nth); });
    return fill_gaps(present, gaps);
  });
}

Column cast_field(const Column& column, const Field& field, const Policy& policy, std::uint64_t rows_before) {
  return in_field(field.name, rows_before, [&] { return convert(column, field.type, policy); });
}

}  // namespace casting

Column cast(const Column& column, const Type& type, const CastOptions& options) {
  return casting::cast_field(column, {"", type}, casting::Policy(options));
}

}  // namespace colwire
