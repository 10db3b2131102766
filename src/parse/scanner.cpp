#include "parse/scanner.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/unescape.hpp"
#include "types/make_type.hpp"

namespace colwire::parse {
namespace {

enum class Character : std::uint8_t { other, numeric, letter };

constexpr std::array<Character, 256> characters = [] {
  std::array<Character, 256> table{};
  for (char c = 'a'; c <= 'z'; ++c) table[c] = table[c - 'a' + 'A'] = Character::letter;
  for (const char c : std::string_view("0123456789+-.eE")) table[c] = Character::numeric;
  return table;
}();

Character class_of(char c) { return characters[static_cast<std::uint8_t>(c)]; }

/// JSON has no words for what is not finite, but Python and JavaScript write theirs.
bool is_keyword(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  return std::ranges::any_of(std::array{"true", "false", "nan", "inf", "infinity"},
                             [word](std::string_view keyword) { return equal_ignoring_case(word, keyword); });
}

char* undouble_quotes(std::string_view text, char* out) {
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) *out++ = text[i];
  return out;
}

}  // namespace

void Token::resolve_escapes(Buffer& out) const {
  char* const to = out.room(text.size());
  if (escapes == Escapes::json) return out.commit(unescape_json(text, to));
  if (escapes == Escapes::csv) return out.commit(undouble_quotes(text, to));
  out.commit(unescape_backslashes(text, to, escapes == Escapes::sql ? std::optional('\'') : std::nullopt));
}

bool Scanner::word(Token& token) {
  const char* const first = at_;
  const char* last = first;
  while (last != end_ && class_of(*last) == Character::numeric) ++last;
  const char* const after_number = last;
  while (last != end_ && class_of(*last) != Character::other) ++last;

  token = {{first, last}, syntax_};
  at_ = last;
  if (last == after_number && last != first) return true;
  if (equal_ignoring_case(token.text, "null")) token.form = Form::null;
  if (token.form == Form::null || is_keyword(token.text)) return true;
  if (last != end_) at_ = first;
  return false;
}

bool Scanner::brackets(Token& token) {
  const char* const first = at_;
  for (std::uint64_t depth = 0; at_ != end_;) {
    const char c = *at_;
    if (c == '"' || (c == '\'' && syntax_ == Form::literal)) {
      if (!string(token, c, Escapes::none)) return false;
      continue;
    }
    ++at_;
    if (c == '[' || c == '{' || c == '(') {
      check_depth(depth_ + ++depth);
    } else if ((c == ']' || c == '}' || c == ')') && --depth == 0) {
      token = {{first, at_}, syntax_};
      return true;
    }
  }
  return false;
}

void Scanner::fail_depth() const { fail_limit("the nesting of a value", "max_depth", max_depth_); }

bool CsvScanner::spreads(const Type& type) {
  const TypeKind kind = types::unwrapped(type).kind();
  return kind == TypeKind::tuple || kind == TypeKind::qbit;
}

/// ClickHouse writes a QBit's commas without quotes around them.
bool CsvScanner::vector(Token& token) {
  if (!field(token)) return false;
  if (token.form != Form::field || !token.text.starts_with('[')) return true;
  const char* const first = token.text.data();
  while (!token.text.ends_with(']')) {
    if (!accept_delimiter() || !field(token)) return false;
  }
  token = {{first, at_}, Form::field};
  return true;
}

bool CsvScanner::value(const Type& type, Token& token) {
  if (!spreads(type)) return field(token);
  if (types::unwrapped(type).kind() == TypeKind::qbit) return vector(token);
  const char* const first = at_;
  const std::span<const Type> elements = types::unwrapped(type).children();
  if (type.admits_null() || elements.empty()) {
    if (!field(token)) return false;
    if (token.form == Form::null) return true;
    if (!elements.empty()) at_ = first;
  }
  for (const Type& element : elements) {
    if ((&element != elements.data() && !accept_delimiter()) || !value(element, token)) return false;
  }
  token = {{first, at_}, Form::csv_tuple};
  return true;
}

}  // namespace colwire::parse
