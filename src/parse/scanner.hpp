#pragma once

#include <colwire/type.hpp>

#include <array>
#include <cstdint>
#include <string_view>

#include "base/ascii.hpp"
#include "parse/marks.hpp"
#include "parse/token.hpp"

// Cutting text into tokens. A call that returns false has stopped where the text is wrong, or at its end if it may
// only be incomplete. The text must be padded, as a token's is.

namespace colwire::parse {

enum class Character : std::uint8_t { other, numeric, letter };

inline Character class_of(char c) {
  static constexpr std::array<Character, 256> characters = [] {
    std::array<Character, 256> table{};
    for (char letter = 'a'; letter <= 'z'; ++letter) table[letter] = table[letter - 'a' + 'A'] = Character::letter;
    for (const char numeric : std::string_view("0123456789+-.eE")) table[numeric] = Character::numeric;
    return table;
  }();
  return characters[static_cast<std::uint8_t>(c)];
}

/// JSON, or SQL literals. The literals may also have JSON's strings, as arrays in CSV files often do.
class Scanner {
 public:
  /// `syntax` is `Form::json` or `Form::literal`.
  Scanner(std::string_view text, Form syntax, std::uint64_t max_depth)
      : at_(text.data()), end_(at_ + text.size()), syntax_(syntax), max_depth_(max_depth) {}

  Form syntax() const { return syntax_; }
  std::string_view rest() const { return {at_, end_}; }

  /// The next character after any spaces; NUL at the end.
  [[gnu::always_inline]] char peek() {
    for (; at_ != end_; ++at_) {
      if (*at_ > ' ' || !is_space(*at_)) [[likely]] {
        return *at_;
      }
    }
    return '\0';
  }
  bool at_end() { return peek() == '\0' && at_ == end_; }

  [[gnu::always_inline]] bool accept(char symbol) {
    if (peek() != symbol) return false;
    ++at_;
    return true;
  }

  /// Takes exactly `text`, with no spaces before it, if it is next.
  [[gnu::always_inline]] bool accept_exactly(std::string_view text) {
    if (rest().size() < text.size() || !same_bytes(at_, text.data(), text.size())) return false;
    at_ += text.size();
    return true;
  }

  /// Any value. Of what stands in brackets, only the strings and the depth are looked at.
  [[gnu::always_inline]] bool value(Token& token) {
    const char first = peek();
    if (first == '"') return string(token, '"', Escapes::json);
    if (first == '\'' && syntax_ == Form::literal) return string(token, '\'', Escapes::sql);
    return opens(first) ? brackets(token) : number(token) || word(token);
  }

  /// A key and its colon. JSON's keys are strings.
  bool key(Token& token) {
    return (peek() == '"' ? string(token, '"', Escapes::json) : syntax_ == Form::literal && value(token)) &&
           accept(':');
  }

  /// Calls `item`, which returns whether to go on, for each of `open item, item, ... close`. A last comma is allowed.
  template <typename Item>
  bool list(char open, char close, Item&& item) {
    if (!accept(open)) return false;
    check_depth(++depth_);
    const bool whole = items(close, item);
    --depth_;
    return whole;
  }

  /// The same for the brackets around a row, which are no part of its values' depth.
  template <typename Item>
  bool row(char open, char close, Item&& item) {
    return accept(open) && items(close, item);
  }

 private:
  template <typename Item>
  [[gnu::always_inline]] bool items(char close, Item& item) {
    while (!accept(close)) {
      if (!item() || (!accept(',') && peek() != close)) return false;
    }
    return true;
  }

  static bool opens(char c) { return c == '[' || c == '{' || c == '('; }

  /// The next quote ends a string, unless it may be escaped.
  [[gnu::always_inline]] bool string(Token& token, char quote, Escapes if_escaped) {
    const char* const first = at_ + 1;
    Marks backslashes = 0;
    for (const char* at = first; at < end_; at += stretch_bytes) {
      const Marks quotes = marks_of(at, quote);
      backslashes |= marks_of(at, '\\') & before_first(quotes);
      if (quotes == 0) continue;
      const char* const last = at + first_of(quotes);
      if (last >= end_ || last[-1] == '\\' || (quote == '\'' && last[1] == quote)) break;
      token.set(first, last, Form::string, backslashes != 0 ? if_escaped : Escapes::none);
      at_ = last + 1;
      return true;
    }
    return string_by_steps(token, quote, if_escaped);
  }

  /// A word of only digits, points and minuses. Takes nothing if the word is of another kind.
  [[gnu::always_inline]] bool number(Token& token) {
    const Marks numeric =
        marks_where(at_, [](Lanes lanes) { return (lanes >= '-') & (lanes <= '9') & (lanes != '/'); });
    const char* const last = at_ + first_of(~numeric);
    if (last == at_ || last >= end_ || class_of(*last) != Character::other) return false;
    token.set(at_, last, syntax_);
    at_ = last;
    return true;
  }

  void check_depth(std::uint64_t depth) const {
    if (depth > max_depth_) fail_depth();
  }

  bool string_by_steps(Token& token, char quote, Escapes if_escaped);
  bool word(Token& token);
  bool brackets(Token& token);
  bool brackets_by_steps(Token& token);
  [[noreturn]] void fail_depth() const;

  const char* at_;
  const char* end_;
  Form syntax_;
  std::uint64_t max_depth_;
  std::uint64_t depth_ = 0;
};

/// Whether a field is `\N`. Its first character decides, since its size is hard to predict.
inline bool is_escaped_null(const char* first, const char* last) {
  return first[0] == '\\' && first[1] == 'N' && last - first == 2;
}

/// The fields of CSV. After one, it stands at the delimiter, the line's end, or whatever follows a closing quote.
class CsvScanner {
 public:
  CsvScanner(std::string_view text, char delimiter)
      : at_(text.data()), end_(at_ + text.size()), delimiter_(delimiter) {}

  std::string_view rest() const { return {at_, end_}; }

  bool accept_delimiter() {
    if (at_ == end_ || *at_ != delimiter_) return false;
    ++at_;
    return true;
  }

  /// Spaces around a field are not part of it, as in ClickHouse.
  [[gnu::always_inline]] bool field(Token& token) {
    skip_blanks();
    if (at_ != end_ && *at_ == '"') return quoted_field(token);
    const char* const first = at_;
    const char* last = at_ = find_padded(at_, end_, delimiter_, '\n', '\r');
    while (last != first && is_blank(last[-1])) --last;
    token.set(first, last, first == last ? Form::absent : is_escaped_null(first, last) ? Form::null : Form::field);
    return true;
  }

  /// A value of `type`: one field, unless it is a tuple or a QBit.
  bool value(const Type& type, Token& token);

  /// Whether `value` can take more than one field.
  static bool spreads(const Type& type);

 private:
  bool is_blank(char c) const { return c <= ' ' && (c == ' ' || c == '\t') && c != delimiter_; }

  void skip_blanks() {
    while (is_blank(*at_) && at_ != end_) ++at_;
  }

  [[gnu::always_inline]] bool quoted_field(Token& token) {
    const char* const first = ++at_;
    Escapes escapes = Escapes::none;
    for (; (at_ = find_padded(at_, end_, '"')) != end_; at_ += 2, escapes = Escapes::csv) {
      if (at_[1] == '"' && end_ - at_ > 1) continue;
      token.set(first, at_++, Form::quoted_field, escapes);
      skip_blanks();
      return true;
    }
    return false;
  }

  bool vector(Token& token);

  const char* at_;
  const char* end_;
  char delimiter_;
};

}  // namespace colwire::parse
