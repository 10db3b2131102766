#include "formats/input/defaults.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "parse/parser.hpp"
#include "parse/scanner.hpp"
#include "types/make_type.hpp"

namespace colwire::formats {

ColumnDefault::ColumnDefault(Field field, std::string_view sql, const parse::Settings& settings, bool can_mark)
    : field_(std::move(field)),
      sql_(sql),
      settings_(settings),
      can_mark_(can_mark),
      keeps_null_(field_.type.admits_null() && !(can_mark && field_.type.layout() == Layout::variant)),
      takes_any_text_(types::unwrapped(field_.type).kind() == TypeKind::string ||
                      types::unwrapped(field_.type).kind() == TypeKind::fixed_string) {
  settings_.round = settings_.truncate_times =
      false;  // A server cuts a literal that has too many digits, so that is left to it.
}

std::size_t ColumnDefault::fill_in(std::span<parse::Token> tokens, std::size_t first_row) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!is_missing(tokens[i])) continue;
    if (!std::exchange(has_tried_literal_, true)) literal_ = as_literal();
    if (!literal_ && !can_mark_) return i;
    tokens[i] = literal_.value_or(parse::Token{});
    if (literal_) continue;
    marks_.resize(first_row + i);
    marks_.push_back(1);
  }
  return tokens.size();
}

bool ColumnDefault::is_missing(const parse::Token& token) const {
  if (token.form == parse::Form::absent) return true;
  if (keeps_null_) return false;
  if (token.form == parse::Form::null) return true;
  if (field_.type.layout() == Layout::variant) return false;
  // The word NULL is one where no text can be meant. An empty field of TSV is a zero, as in ClickHouse.
  return !takes_any_text_ && !token.text.empty() && parse::is_blank(token) && !field_.type.enum_value(token.text);
}

std::optional<parse::Token> ColumnDefault::as_literal() const {
  const std::string_view sql = sql_.view().view();
  // A bare word may be another column's name.
  const bool word = sql.empty() || (is_word_character(sql[0]) && !is_digit(sql[0])) || sql[0] == '`';
  if (word && sql != "NULL" && sql != "true" && sql != "false") return std::nullopt;
  // SQL gives a literal another type than a file does: 5 is a UInt8.
  if (can_mark_ && field_.type.layout() == Layout::variant) return std::nullopt;
  // The file's format of dates is not that of the table's SQL.
  if (!settings_.date_format.empty() && !takes_any_text_ && sql.find('\'') != std::string_view::npos)
    return std::nullopt;
  parse::Scanner in(sql, parse::Form::literal, settings_.limits.max_depth);
  parse::Context context(settings_);
  Builder trial(field_.type);
  parse::Token token;
  if (!in.value(token) || !in.at_end() || !parse::make_parser(field_.type, context)->append(token, trial)) {
    return std::nullopt;
  }
  return token;
}

Error ColumnDefault::refusal() const {
  const std::string reason = fmt::format(
      "found no value, and the server computes the DEFAULT {} only if no row has one; insert such rows from a file "
      "without this column",
      excerpt(sql_.view().view()));
  return Error(ErrorCode::type_mismatch, reason, {.column = field_.name})
      .with({"to give them the type's zero", "structure"});
}

void ColumnDefault::truncate(std::size_t rows) { marks_.resize(std::min(rows, marks_.size())); }

std::vector<std::uint8_t> ColumnDefault::take_marks(std::size_t rows) {
  truncate(rows);
  marks_.resize(std::ranges::count(marks_, 1) == 0 ? 0 : rows);
  return std::exchange(marks_, {});
}

}  // namespace colwire::formats
