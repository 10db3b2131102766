#include "formats/input/head.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "formats/input/column_names.hpp"
#include "parse/guess.hpp"
#include "types/make_type.hpp"

namespace colwire::formats {
namespace {

using parse::Form;
using parse::Guess;
using parse::Token;

constexpr auto npos = std::string_view::npos;

/// Enough to meet a value in a column that is mostly empty.
constexpr std::size_t rows_to_look_at = 1000;

bool gives_text(const Guess& guess) {
  return guess.doubt() == parse::Problem::none && types::unwrapped(guess.type()).kind() == TypeKind::string;
}

bool has_stray_quote(const Token& token) { return token.form == Form::field && token.text.find('"') != npos; }

bool is_escaped_by_clickhouse(const Token& token) {
  return token.form == Form::null || (token.form == Form::field && token.text.find("\\'") != npos);
}

bool has_odd_escape(const Token& token) {
  if (token.escapes != parse::Escapes::tsv) return false;
  for (std::size_t at = 0; (at = token.text.find('\\', at)) != npos; at += 2) {
    if (token.text.substr(at + 1, 1).find_first_of("bfnrt0'\\N") == npos) return true;
  }
  return false;
}

bool is_year(std::string_view text) {
  return text.size() == 4 && std::ranges::all_of(text, is_digit) && (text.starts_with("19") || text.starts_with("20"));
}

/// Whether the quotes of a field may as well be two that stand alone, in the same column of different rows.
bool spans_whole_rows(const Token& token, std::size_t width) {
  const auto lines = static_cast<std::size_t>(std::ranges::count(token.text, '\n'));
  return lines != 0 && static_cast<std::size_t>(std::ranges::count(token.text, '\t')) == lines * (width - 1);
}

/// The width of a sample that is well-formed CSV, or 0.
std::size_t csv_width(const Sample& sample) {
  const auto strays = [](const Sample::Line& line) { return std::ranges::any_of(line.row, has_stray_quote); };
  return std::ranges::any_of(sample.head(), strays) ? 0 : sample.common_width();
}

}  // namespace

Head::Head(const Sample& sample, const InputOptions& options, parse::Context& context)
    : sample_(sample), lines_(sample.head()), options_(options), context_(context) {
  if (options.structure) structure_ = positional_columns(options);
}

Header Head::header() const {
  const bool typed = has_line_of_types();
  const bool named = structure_ ? names_structure(lines_[0].row) : typed || stands_out_as_names(0);
  return !named ? Header::none : typed ? Header::names_and_types : Header::names;
}

bool Head::may_be_names() const {
  const auto is_word = [this](const Token& token) { return !is_empty(token) && is_text(token); };
  const auto may_be_name = [this](const Token& token) { return is_text(token) || is_year(token.text); };
  return std::ranges::any_of(lines_[0].row, is_word) && std::ranges::all_of(lines_[0].row, may_be_name);
}

std::string_view Head::field_with_odd_escape() const {
  std::string_view found;
  sample_.for_each_row(0, rows_to_look_at, [&](const Row& row) {
    const auto odd = std::ranges::find_if(row, has_odd_escape);
    if (found.empty() && odd != row.end()) found = odd->text;
  });
  return found;
}

bool Head::is_text(const Token& token) const {
  Guess guess(Guess::For::column, context_);
  guess.add({token.text, Form::field});
  return token.form != Form::null && gives_text(guess);
}

bool Head::has_line_of_types() const {
  if (lines_.size() < 2 || lines_[1].row.size() != lines_[0].row.size()) return false;
  return std::ranges::all_of(header_texts(lines_[1].row), [this](const std::string& text) {
    try {
      return Type::parse(text, context_.settings.limits).name() == text;  // Aliases such as "text" are too like data.
    } catch (const Error&) {
      return false;
    }
  });
}

/// Whether a row has all the names of the structure, or is mostly such names.
bool Head::names_structure(const Row& row) const {
  const ColumnNames columns(*options_.structure);
  const std::vector<std::string> names = columns.join_tuples(header_texts(row));
  std::set<std::size_t> found;
  for (const std::string& name : names) found.insert(columns.find(name));
  found.erase(no_column);
  const auto is_found = [&](const Field& field) { return found.contains(columns.find(field.name)); };
  return std::ranges::all_of(*structure_, is_found) || 2 * found.size() > names.size();
}

/// Whether a row is all text, above a column that is not. The first name may be missing, as that of an index is.
bool Head::stands_out_as_names(std::size_t line) const {
  const Row& row = lines_[line].row;
  const std::span<const Token> names = std::span(row).first(header_texts(row).size());
  if (std::ranges::any_of(names.subspan(1), is_empty)) return false;
  if (!std::ranges::all_of(names, [this](const Token& name) { return is_text(name); })) return false;

  std::vector<Guess> below(names.size(), Guess(Guess::For::column, context_));
  sample_.for_each_value(line + 1, rows_to_look_at, row.size(), [&](std::size_t place, const Token& token) {
    if (place < names.size() && !is_empty(names[place])) below[place].add(token);
  });
  return !std::ranges::all_of(below, gives_text);
}

bool Head::is_quoted_like_csv() const {
  const Sample quoted(sample_.window(), csv_splitter('\t'));
  const std::size_t width = csv_width(quoted);
  if (width < 2 || has_line_of_types() || (structure_ && !names_structure(quoted.head()[0].row))) return false;

  const auto is_quoted = [](const Token& token) { return token.form == Form::quoted_field; };
  bool needs_quotes = std::ranges::all_of(quoted.head()[0].row, is_quoted);
  bool contradicted = false;
  quoted.for_each_row(0, SIZE_MAX, [&](const Row& row) {
    for (const Token& token : row) {
      needs_quotes = needs_quotes || (is_quoted(token) && token.text.find_first_of("\"\t\n") != npos);
      contradicted =
          contradicted || has_stray_quote(token) || is_escaped_by_clickhouse(token) || spans_whole_rows(token, width);
    }
  });
  return needs_quotes && !contradicted;
}

bool Head::is_better_cut_by(char own, char other) const {
  const Sample cut(sample_.window(), csv_splitter(other));
  const std::size_t width = csv_width(cut);
  const std::size_t own_width = lines_.empty() ? 0 : lines_[0].row.size();
  if (width < 2 || width < own_width) return false;
  if (structure_)
    return own_width < structure_->size() && width > own_width &&
           (width >= structure_->size() || names_structure(cut.head()[0].row));
  if (sample_.common_width() == 0) return width > own_width;
  // Rows that are even as they are cut can still be wrong: in one piece, or cut at their decimal commas.
  if (own_width > 1 && (own != ',' || other == '|')) return false;
  const auto holds_other = [&](const Token& token) { return token.text.find(other) != npos && is_text(token); };
  const auto line_holds_other = [&](const Sample::Line& line) { return std::ranges::any_of(line.row, holds_other); };
  return !has_line_of_types() && std::ranges::any_of(lines_, line_holds_other);
}

void Head::check_separator(char own) const {
  if (structure_ && structure_->size() == 1) return;
  for (const char other : {'\t', ';', ',', '|'}) {
    if (other == own || !is_better_cut_by(own, other)) continue;
    const std::string reason = fmt::format("expected {} between fields, but the separator seems to be {}",
                                           excerpt({&own, 1}), excerpt({&other, 1}));
    Error error(ErrorCode::corrupt, reason);
    if (other == '\t' || own == '\t') error = error.with({"to read it so", "format", other == '\t' ? "TSV" : "CSV"});
    if (other != '\t') error = error.with({"to cut the fields there", "csv_delimiter", {other}});
    throw structure_ ? error : error.with({"if it is part of the data", "structure"});
  }
}

/// A title has fewer values than the table below it, even if a spreadsheet gave it as many delimiters.
void Head::check_for_title() const {
  const auto values_in = [](const Sample::Line& line) {
    return std::ssize(line.row) - std::ranges::count_if(line.row, is_empty);
  };
  const auto fullest = std::ranges::max_element(lines_, {}, values_in);
  if (fullest == lines_.begin() || header() != Header::none) return;
  const auto as_wide = [&](const Sample::Line& line) { return line.row.size() == fullest->row.size(); };
  const bool lone_text =
      lines_[0].row.size() == 1 && is_text(lines_[0].row[0]) && std::all_of(fullest, lines_.end(), as_wide);
  if (structure_ ? !names_structure(fullest->row) : !lone_text && !stands_out_as_names(fullest - lines_.begin()))
    return;

  const Window& window = sample_.window();
  throw window.error_at(
      lines_[0].text.data(),
      {ErrorCode::corrupt,
       fmt::format("{0} seems to be a title above a table that starts on line {1}; remove the lines before that, as "
                   "tail -n +{1} does",
                   excerpt(trimmed(lines_[0].text)), window.line_of(fullest->text.data()))});
}

}  // namespace colwire::formats
