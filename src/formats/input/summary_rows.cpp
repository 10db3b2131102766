#include "formats/input/summary_rows.hpp"

#include <algorithm>

#include "parse/scalars.hpp"

namespace colwire::formats {
namespace {

/// Whether ClickHouse writes the default of some type this way. That of a DateTime depends on the zone.
bool is_zero(const parse::Token& token) {
  const std::string_view text = token.text;
  return token.form == parse::Form::null || text == "false" || text.starts_with("1970-01-01") ||
         text.starts_with("1969-12-31") || text.find_first_not_of("0.:-,'\\()[]{}") == std::string_view::npos;
}

bool as_number(std::string_view text, double& value) {
  return !text.empty() && parse::read_float(text, value) == parse::Problem::none;
}

/// In ClickHouse's CSV only numbers and Bool go without them.
bool lacks_quotes(const parse::Token& token) {
  double number = 0;
  if (token.form != parse::Form::field) return token.form == parse::Form::absent;
  return !as_number(token.text, number) && token.text != "true" && token.text != "false";
}

}  // namespace

void SummaryRows::set_first_row(const Row& row, Family family) {
  csv_ = family == Family::csv;
  for (const parse::Token& token : row) first_.emplace_back(token.text);
}

SummaryRows::Verdict SummaryRows::judge(Splitter& splitter, std::string_view text, bool last) const {
  constexpr std::size_t most_lines = 4;
  std::vector<Row> rows;
  std::string shape;
  try {
    for (Row row; shape.size() <= most_lines;) {
      const bool gap = text.starts_with('\n');
      if (!splitter.split(text, last, row)) break;
      if (!gap && row.size() != first_.size()) return Verdict::data;
      if (!gap && csv_ && std::ranges::any_of(row, lacks_quotes)) return Verdict::data;
      if (!gap) rows.push_back(row);
      shape += gap ? ' ' : 'r';
    }
  } catch (const Error&) {
    return Verdict::data;  // Whoever reads on reports it.
  }
  if (shape.size() <= most_lines && !last) return Verdict::needs_more_text;
  const bool totals = shape == "r" && std::ranges::any_of(rows[0], is_zero);
  const bool extremes = (shape == "rr" || shape == "r rr") && are_extremes(rows[rows.size() - 2], rows.back());
  return totals || extremes ? Verdict::summary : Verdict::data;
}

/// Numbers decide where there are any: the order of other types need not be that of their text.
bool SummaryRows::are_extremes(const Row& least, const Row& greatest) const {
  bool has_number = false;
  bool texts_in_order = true;
  for (std::size_t place = 0; place < first_.size(); ++place) {
    const std::string_view text = first_[place];
    const bool between_as_text = least[place].text <= text && text <= greatest[place].text;
    texts_in_order = texts_in_order && between_as_text;
    double low = 0;
    double value = 0;
    double high = 0;
    if (!as_number(least[place].text, low) || !as_number(text, value) || !as_number(greatest[place].text, high))
      continue;
    if ((value < low || value > high) && !between_as_text) return false;  // Digits may be a String.
    has_number = true;
  }
  return has_number || texts_in_order;
}

}  // namespace colwire::formats
