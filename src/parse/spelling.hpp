#pragma once

#include <array>
#include <string_view>

#include "parse/context.hpp"
#include "parse/times.hpp"
#include "parse/token.hpp"

// What the settings say about how a file spells its numbers, dates and NULL. Parsers and inference share it.

namespace colwire::parse {

inline constexpr std::size_t longest_local_number = 128;
using NumberBuffer = std::array<char, longest_local_number + buffer_padding>;

inline bool has_local_numbers(const Settings& settings) {
  return settings.decimal_comma || !settings.thousands.empty();
}

/// Rewrites a field in `buffer`, without its thousands separators and with a point for any decimal comma. Separators
/// that are not between groups of digits stay, so that `1,5` is never 15.
Problem to_plain_number(std::string_view& text, const Settings& settings, NumberBuffer& buffer);

inline Problem read_moment_as_set(std::string_view text, const Settings& settings, Moment& moment) {
  return settings.date_format.empty() ? read_moment(text, settings.day_first, moment)
                                      : read_formatted_moment(text, settings.date_format, moment);
}

/// Makes a field of CSV or TSV a NULL if it is `null`, and `\N` a text. Quotes make it a text too.
inline void respell_null(Token& token, std::string_view null) {
  if (token.form == Form::field || token.form == Form::null) token.form = token.text == null ? Form::null : Form::field;
}

}  // namespace colwire::parse
