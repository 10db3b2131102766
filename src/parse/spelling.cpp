#include "parse/spelling.hpp"

#include <algorithm>

#include "base/ascii.hpp"

namespace colwire::parse {
namespace {

std::size_t leading_digits(std::string_view text) { return std::ranges::find_if_not(text, is_digit) - text.begin(); }

/// The size of the groups that `text` starts with: `-4,779,736`, or India's `47,79,736`. 0 if there are none.
std::size_t grouped_size(std::string_view text, std::string_view separator) {
  std::size_t at = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::size_t lead = leading_digits(text.substr(at));
  if (separator.empty() || lead < 1 || lead > 3 || text[at] == '0') return 0;
  std::size_t group = 0;
  for (at += lead; text.substr(at).starts_with(separator); at += group) {
    if (group == 3 && leading_digits(text.substr(at + separator.size())) != 3) return 0;
    at += separator.size();
    group = leading_digits(text.substr(at));
    if (group != 2 && group != 3) return 0;
  }
  return group == 3 ? at : 0;
}

}  // namespace

Problem to_plain_number(std::string_view& text, const Settings& settings, NumberBuffer& buffer) {
  if (text.size() > longest_local_number) return Problem::none;
  const std::size_t grouped = grouped_size(text, settings.thousands);
  const std::string_view rest = text.substr(grouped);
  if (settings.decimal_comma && rest.find('.') != std::string_view::npos) return Problem::point_in_number;
  const auto is_kept = [](char c) { return is_digit(c) || c == '-' || c == '+'; };
  char* const out = std::ranges::copy_if(text.substr(0, grouped), buffer.data(), is_kept).out;
  text = {buffer.data(), std::ranges::replace_copy(rest, out, ',', settings.decimal_comma ? '.' : ',').out};
  return Problem::none;
}

}  // namespace colwire::parse
