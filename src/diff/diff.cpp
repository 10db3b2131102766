// `diff`, and its report.

#include <colwire/diff.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "diff/comparison.hpp"

namespace colwire::diffing {
namespace {

using ShownValues = std::vector<RowEncoder::Shown>;

/// A long text is cut down to what stands around the byte `of_interest`.
std::string shortened(std::string_view text, std::size_t of_interest = 0) {
  constexpr std::size_t most = 100;
  if (text.size() <= most) return std::string(text);
  const auto character_at = [text](std::size_t at) {
    while (at != 0 && at < text.size() && (text[at] & 0xc0) == 0x80) --at;
    return at;
  };
  const std::size_t first = character_at(of_interest - std::min(of_interest, most / 2));
  const std::size_t last = std::max(first, character_at(first + most));
  return fmt::format("{}{}{}", first != 0 ? "..." : "", text.substr(first, last - first),
                     last < text.size() ? "..." : "");
}

/// `id = 7, name = 'a'`, for the columns from `first` up to `last`.
std::string listed(const ColumnMatch& match, const ShownValues& values, std::size_t first, std::size_t last) {
  std::vector<std::string> parts;
  for (std::size_t i = first; i < last; ++i) parts.push_back(match.columns[i].name + " = " + shortened(values[i].text));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string changes(const ColumnMatch& match, const ShownValues& a, const ShownValues& b) {
  std::vector<std::string> parts;
  for (std::size_t i = match.key_columns; i < a.size(); ++i) {
    if (a[i].bytes == b[i].bytes) continue;
    const std::size_t parting = std::ranges::mismatch(a[i].text, b[i].text).in1 - a[i].text.begin();
    parts.push_back(fmt::format("{} is {} in A, {} in B{}", match.columns[i].name, shortened(a[i].text, parting),
                                shortened(b[i].text, parting),
                                a[i].text == b[i].text ? ", which only print alike" : ""));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string line_for(const RowDifference& difference, const ColumnMatch& match, const Both<RowEncoder>& sides) {
  const auto& [a, b] = difference.rows;
  if (a && b) {
    const ShownValues values = sides[0].decode(a->bytes);
    return fmt::format("row {} of A, row {} of B: {}: {}", a->number, b->number,
                       listed(match, values, 0, match.key_columns), changes(match, values, sides[1].decode(b->bytes)));
  }
  const std::size_t side = a ? 0 : 1;
  const RowDifference::Row& row = difference.rows[side].value();
  const ShownValues values = sides[side].decode(row.bytes);
  return fmt::format("row {} of {}, no match in {}: {}", row.number, side_names[side], side_names[1 - side],
                     listed(match, values, 0, values.size()));
}

}  // namespace
}  // namespace colwire::diffing

colwire::Diff colwire::diff(Reader& a, Reader& b, const DiffOptions& options) {
  using namespace diffing;
  const ColumnMatch match = diffing::match_columns({a.schema(), b.schema()}, options);
  if (options.on_difference) std::ranges::for_each(match.differences, options.on_difference);

  const CastOptions casting{.timezone = options.timezone, .limits = options.limits};
  Both<RowEncoder> sides{RowEncoder(a, match, 0, casting), RowEncoder(b, match, 1, casting)};
  const Comparison rows = compare_rows(sides, options);
  for (const RowDifference& difference : rows.first_differences) {
    if (options.on_difference && !match.columns.empty()) options.on_difference(line_for(difference, match, sides));
  }
  return {.shared_columns = match.columns.size(),
          .differing_columns = match.differences.size(),
          .rows_in_a = sides[0].rows(),
          .rows_in_b = sides[1].rows(),
          .changed = rows.changed,
          .only_in_a = rows.unmatched[0],
          .only_in_b = rows.unmatched[1]};
}
