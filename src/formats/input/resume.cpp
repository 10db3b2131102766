#include "formats/input/resume.hpp"

#include <algorithm>
#include <optional>

#include "base/ascii.hpp"
#include "parse/scanner.hpp"

namespace colwire::formats {
namespace {

using End = BrokenRow::End;

std::string_view after_any(std::string_view text, std::string_view marks) {
  return text.substr(std::min(text.find_first_not_of(marks), text.size()));
}

/// A quote that has no partner may open a field that goes on in the next line.
BrokenRow broken_csv_row(std::string_view text, bool last) {
  const std::size_t size = std::min(text.find_first_of("\r\n"), text.size());
  if (!last && size + 1 >= text.size()) return {End::needs_more_text};
  if (std::ranges::count(text.substr(0, size), '"') % 2 != 0) return {};
  return {End::found, text.substr(0, size + (text.substr(size).starts_with("\r\n") ? 2 : 1))};
}

/// The rows of JSON and Values.
class BracketedRows {
 public:
  BracketedRows(Family family, const Limits& limits)
      : is_json_(family != Family::values),
        opener_(family == Family::values                  ? '('
                : family == Family::json_compact_each_row ? '['
                                                          : '{'),
        between_(opener_ == '{' ? " \t\r\n,[]" : " \t\r\n,;"),
        max_depth_(limits.max_depth) {}

  BrokenRow broken_row(std::string_view text, bool last, bool is_well_formed) const {
    text = after_any(text, between_);
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::string_view after_line = after_any(text.substr(line.size()), "\r\n");
    if (after_line.empty() && !last) return {End::needs_more_text};
    if (const auto row = closed_row(line)) return {End::found, *row};
    if (is_json_ && is_whole_row(trimmed(line), after_line)) return {End::found, line};
    if (!is_well_formed) return {};
    if (const auto row = closed_row(text)) return {End::found, *row};
    return {last ? End::unknown : End::needs_more_text};
  }

 private:
  /// The row that `text` starts with, if its brackets close there and nothing but another row follows.
  std::optional<std::string_view> closed_row(std::string_view text) const {
    parse::Scanner in(text, is_json_ ? parse::Form::json : parse::Form::literal, max_depth_);
    parse::Token row;
    if (in.peek() != opener_ || !in.value(row)) return std::nullopt;
    const std::string_view next = after_any(in.rest(), between_);
    return next.empty() || next[0] == opener_ ? std::optional(row.text) : std::nullopt;
  }

  /// For a line that was cut short, or is no JSON at all. After a mark that awaits a value, the next may be that value.
  bool is_whole_row(std::string_view line, std::string_view after_line) const {
    if (line.find_first_of("{[") == std::string_view::npos) return true;
    if (line.ends_with(':') || line.ends_with('[') || line.ends_with(',')) return false;
    return after_line.empty() || after_line[0] == opener_;
  }

  bool is_json_;
  char opener_;
  std::string_view between_;
  std::uint64_t max_depth_;
};

}  // namespace

BrokenRow find_broken_row(std::string_view text, bool last, Family family, const Error& error, const Limits& limits) {
  if (!is_fault_of_row(error)) return {};
  if (family == Family::csv) return broken_csv_row(text, last);
  const bool is_unknown_key = error.code() == ErrorCode::type_mismatch;
  return BracketedRows(family, limits).broken_row(text, last, is_unknown_key);
}

}  // namespace colwire::formats
