// `diff`, and its report.

#include "diff/diff.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "diff/comparison.hpp"
#include "formats/output/terminal_text.hpp"

namespace colwire::cli {
namespace {

using ShownValues = std::vector<RowEncoder::Shown>;

/// Names and values come from the input, and do not get to command the terminal.
void print_line(std::string_view line) { fmt::print("{}\n", formats::TerminalText::of(line).text); }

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

std::string verdict(const ColumnMatch& match, const Comparison& rows, const Both<RowEncoder>& sides) {
  const std::string size =
      fmt::format("{} of {}", counted(sides[0].rows(), "row"), counted(match.columns.size(), "column"));
  if (rows.is_equal() && match.differences.empty()) return "equal: " + size;
  if (rows.is_equal()) {
    return fmt::format("different: {}; the values are equal in {}", counted(match.differences.size(), "column"), size);
  }
  const std::string changed = match.key_columns != 0 ? fmt::format("{} changed, ", rows.changed) : "";
  return fmt::format("different: {} in A, {} in B; {}{} only in A, {} only in B", counted(sides[0].rows(), "row"),
                     sides[1].rows(), changed, rows.unmatched[0], rows.unmatched[1]);
}

}  // namespace

ExitStatus diff(const DiffArguments& arguments) {
  Sides sides(arguments.operands, arguments.input);
  const ColumnMatch match = match_columns({sides.reader(0).schema(), sides.reader(1).schema()}, arguments);
  sides.wipe_progress();
  std::ranges::for_each(match.differences, print_line);

  const CastOptions options{.timezone = sides.timezone(), .limits = arguments.input.options.limits};
  Both<RowEncoder> encoders{RowEncoder(sides.reader(0), match, 0, options),
                            RowEncoder(sides.reader(1), match, 1, options)};
  const Comparison rows = compare_rows(encoders, arguments);
  sides.wipe_progress();
  for (const RowDifference& difference : rows.first_differences) {
    if (!match.columns.empty()) print_line(line_for(difference, match, encoders));
  }
  print_line(verdict(match, rows, encoders));
  return rows.is_equal() && match.differences.empty() ? success : bad_data;
}

}  // namespace colwire::cli
