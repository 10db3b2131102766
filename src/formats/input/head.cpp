#include "formats/input/head.hpp"

#include <algorithm>
#include <map>
#include <set>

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

/// How many different names there are above columns that are not text.
std::size_t count_standing_out(std::span<const Token> names, std::span<const Guess> below) {
  std::set<std::string_view> found;
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (!is_empty(names[place]) && !gives_text(below[place])) found.insert(names[place].text);
  }
  return found.size();
}

/// Whether a line is a comment, or has an empty one between it and the next.
bool is_set_apart(const Sample::Line& line, const Sample::Line& next) {
  return line.text.starts_with('#') || line.text.data() + line.text.size() != next.text.data();
}

std::ptrdiff_t values_in(const Sample::Line& line) {
  return std::ssize(line.row) - std::ranges::count_if(line.row, is_empty);
}

/// ClickHouse's rule for a header: the shorter list is part of the longer.
bool has_exact_names(const std::vector<std::string>& fields, const Schema& structure) {
  if (fields.size() <= structure.size()) {
    return std::ranges::all_of(fields, [&](const std::string& name) { return structure.find(name).has_value(); });
  }
  const std::set<std::string_view> names(fields.begin(), fields.end());
  return std::ranges::all_of(structure, [&](const Field& field) { return names.contains(field.name); });
}

/// The width of a sample that is well-formed CSV, or 0.
std::size_t csv_width(const Sample& sample) {
  const auto strays = [](const Sample::Line& line) { return std::ranges::any_of(line.row, has_stray_quote); };
  return std::ranges::any_of(sample.head(), strays) ? 0 : sample.common_width();
}

}  // namespace

Head::Head(const Sample& sample, const InputOptions& options, FormatIs format_is, parse::Context& context)
    : sample_(sample), lines_(sample.head()), options_(options), format_is_(format_is), context_(context) {
  if (options.structure) structure_ = positional_columns(options);
}

Header Head::header() const {
  if (options_.detect_header == false) return Header::none;
  const bool typed = has_line_of_types();
  const bool named = structure_ ? names_structure(lines_[0].row) : typed || stands_out_as_names(0);
  return !named ? Header::none : typed ? Header::names_and_types : Header::names;
}

bool Head::may_be_names() const {
  if (options_.detect_header == false) return false;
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

/// Whether a row has all the names of the structure, or is mostly such names and otherwise text.
bool Head::names_structure(const Row& row) const {
  const ColumnNames columns(*options_.structure);
  std::vector<std::string> names = header_texts(row);
  if (options_.detect_header.has_value()) return *options_.detect_header && has_exact_names(names, *structure_);
  for (std::string& name : names) {
    const auto entry = options_.rename.find(std::string(trimmed(name)));
    if (entry != options_.rename.end()) name = entry->second;
  }
  names = columns.join_tuples(std::move(names));
  std::set<std::size_t> found;
  for (const std::string& name : names) found.insert(columns.find(name));
  found.erase(no_column);
  const auto is_found = [&](const Field& field) { return found.contains(columns.find(field.name)); };
  if (std::ranges::all_of(*structure_, is_found)) return true;
  // `key,value,42` is a row of the columns key, value and n.
  const auto is_value = [&](const std::string& name) {
    return columns.find(name) == no_column && !name.empty() && !is_year(name) && !is_text({name, Form::field});
  };
  return 2 * found.size() > names.size() && std::ranges::none_of(names, is_value);
}

/// The type of each column under a line.
std::vector<Guess> Head::guess_below(std::size_t line) const {
  std::vector<Guess> below(lines_[line].row.size(), Guess(Guess::For::column, context_));
  sample_.for_each_value(line + 1, rows_to_look_at, below.size(),
                         [&](std::size_t place, const Token& token) { below[place].add(token); });
  return below;
}

/// Whether a row is all text, above a column that is not. The first name may be missing, as that of an index is. With
/// other gaps it is more like a row that has a word for a missing number: it must stand out in two columns, and
/// under a named format it is a row, as on a server.
bool Head::stands_out_as_names(std::size_t line) const {
  const Row& row = lines_[line].row;
  const std::span<const Token> names = std::span(row).first(header_texts(row).size());
  if (!std::ranges::all_of(names, [this](const Token& name) { return is_text(name); })) return false;
  const std::vector<Guess> below = guess_below(line);
  const bool has_gaps = std::ranges::any_of(names.subspan(1), is_empty);
  if (has_gaps && format_is_ == FormatIs::named) return false;
  return count_standing_out(names, below) >= (has_gaps ? 2U : 1U);
}

bool Head::is_quoted_like_csv() const {
  const Sample whole(sample_.window(), csv_splitter('\t', options_.limits));
  const std::optional<Title> above = Head(whole, options_, format_is_, context_).title();
  const Sample quoted(sample_.window(), csv_splitter('\t', options_.limits), above ? above->table : nullptr);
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

bool Head::is_better_cut_by(char own, char other, const char* first) const {
  const Sample cut(sample_.window(), csv_splitter(other, options_.limits), first);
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

bool Head::is_table() const { return sample_.common_width() >= (structure_ ? structure_->size() : 2); }

bool Head::has_backslash() const {
  bool found = false;
  sample_.for_each_row(0, rows_to_look_at, [&](const Row& row) {
    for (const Token& token : row) found = found || (token.form != Form::null && token.text.find('\\') != npos);
  });
  return found;
}

/// Where a table starts: at the first line that has the most values, of those with the usual number of fields.
std::size_t Head::fullest_line() const {
  std::map<std::size_t, std::size_t> lines_by_width;
  for (const Sample::Line& line : lines_) ++lines_by_width[line.row.size()];
  const auto rank = [&](const Sample::Line& line) {
    return std::pair(lines_by_width[line.row.size()], values_in(line));
  };
  const auto fullest = std::ranges::max_element(lines_, {}, rank);
  const std::size_t index = fullest - lines_.begin();
  if (index == 0) return 0;
  const Sample::Line& before = lines_[index - 1];
  const bool lacks_name_of_index = before.row.size() == fullest->row.size() && is_empty(before.row[0]) &&
                                   values_in(before) + 1 == values_in(*fullest) && stands_out_as_names(index - 1);
  return lacks_name_of_index ? index - 1 : index;
}

/// A title has fewer values than the table below it, even if a spreadsheet gave it as many delimiters.
std::optional<Head::Title> Head::title() const {
  if (lines_.empty() || options_.detect_header == false) return std::nullopt;
  const std::size_t start = fullest_line();
  if (start == 0 || header() != Header::none) return std::nullopt;
  const std::span<const Sample::Line> table = lines_.subspan(start);
  const std::size_t width = table[0].row.size();
  // One column cannot tell a title from a row.
  if (width == 1) return std::nullopt;
  Title title{trimmed(lines_[0].text), table[0].text.data(), true};

  if (structure_ ? names_structure(table[0].row) : stands_out_as_names(start)) {
    for (std::size_t line = 0; line < start; ++line) title.is_certain = title.is_certain && cannot_be_data(line, start);
    return title;
  }
  // Above a table with no clear header, a lone text may be the name of a single column whose values hold the delimiter.
  const auto is_lone_text = [this](const Sample::Line& line) { return line.row.size() == 1 && is_text(line.row[0]); };
  const auto is_as_wide = [&](const Sample::Line& line) { return line.row.size() == width; };
  if (structure_ || !is_lone_text(lines_[0]) || !std::ranges::all_of(table, is_as_wide)) return std::nullopt;
  title.is_certain =
      std::ranges::all_of(lines_.first(start), is_lone_text) && is_set_apart(lines_[start - 1], table[0]);
  return title;
}

/// For a line above what seems to be a header. `ann,` above `bob,n/a` and `cy,1` may be data: it fits the columns, and
/// little else says that the next line is a header.
bool Head::cannot_be_data(std::size_t line, std::size_t header) const {
  const Row& row = lines_[line].row;
  const Row& names = lines_[header].row;
  const auto first_value = std::ranges::find_if_not(row, is_empty);
  if (first_value == row.end() || !is_text(*first_value)) return false;
  if (row.size() != names.size()) return true;

  const std::vector<Guess> below = guess_below(header);
  if (!gives_text(below[first_value - row.begin()])) return true;
  const bool header_is_certain = structure_ || count_standing_out(names, below) >= 2;
  return is_set_apart(lines_[header - 1], lines_[header]) || (header_is_certain && values_in(lines_[line]) == 1);
}

}  // namespace colwire::formats
