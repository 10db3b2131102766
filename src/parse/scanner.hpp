#pragma once

#include <colwire/type.hpp>

#include <cstdint>
#include <string_view>

#include "base/ascii.hpp"
#include "base/find.hpp"
#include "parse/token.hpp"

// Cutting text into tokens. A call that returns false has stopped where the text is wrong, or at its end if it may
// only be incomplete.

namespace colwire::parse {

/// JSON, or SQL literals. The literals may also have JSON's strings, as arrays in CSV files often do.
class Scanner {
 public:
  /// `syntax` is `Form::json` or `Form::literal`.
  Scanner(std::string_view text, Form syntax, std::uint64_t max_depth)
      : at_(text.data()), end_(at_ + text.size()), syntax_(syntax), max_depth_(max_depth) {}

  Form syntax() const { return syntax_; }
  std::string_view rest() const { return {at_, end_}; }

  /// The next character after any spaces; NUL at the end.
  char peek() {
    while (at_ != end_ && *at_ <= ' ' && is_space(*at_)) ++at_;
    return at_ != end_ ? *at_ : '\0';
  }
  bool at_end() { return peek() == '\0' && at_ == end_; }

  bool accept(char symbol) {
    if (peek() != symbol) return false;
    ++at_;
    return true;
  }

  /// Takes exactly `text`, with no spaces before it, if it is next.
  bool accept_exactly(std::string_view text) {
    const std::size_t size = text.size();
    if (rest().size() < size) return false;
    // Most keys are short, and then two loads that overlap are cheaper than a call.
    const auto ends_agree = [&]<typename Word>(Word) {
      const std::size_t last = size - sizeof(Word);
      return load<Word>(at_) == load<Word>(text.data()) && load<Word>(at_ + last) == load<Word>(text.data() + last);
    };
    if (!(size < 4 || size > 16 ? rest().starts_with(text)
          : size < 8            ? ends_agree(std::uint32_t{})
                                : ends_agree(std::uint64_t{})))
      return false;
    at_ += size;
    return true;
  }

  /// Any value. Of what stands in brackets, only the strings and the depth are looked at.
  bool value(Token& token) {
    const char first = peek();
    if (first == '"') return string(token, '"', Escapes::json);
    if (first == '\'' && syntax_ == Form::literal) return string(token, '\'', Escapes::sql);
    return first == '[' || first == '{' || first == '(' ? brackets(token) : word(token);
  }

  /// A key and its colon. JSON's keys are strings.
  bool key(Token& token) { return (syntax_ == Form::literal || peek() == '"') && value(token) && accept(':'); }

  /// Calls `item`, which returns whether to go on, for each of `open item, item, ... close`. A last comma is allowed.
  template <typename Item>
  bool list(char open, char close, Item&& item) {
    if (!accept(open)) return false;
    check_depth(++depth_);
    while (!accept(close)) {
      if (!item() || (!accept(',') && peek() != close)) return false;
    }
    --depth_;
    return true;
  }

 private:
  bool string(Token& token, char quote, Escapes if_escaped) {
    const char* const first = ++at_;
    Escapes escapes = Escapes::none;
    while ((at_ = find_any(at_, end_, quote, '\\')) != end_) {
      const bool has_next = end_ - at_ > 1;
      if (*at_ == quote && !(quote == '\'' && has_next && at_[1] == quote)) {
        token = {{first, at_++}, Form::string, escapes};
        return true;
      }
      escapes = if_escaped;
      at_ += has_next ? 2 : 1;
    }
    return false;
  }

  void check_depth(std::uint64_t depth) const {
    if (depth > max_depth_) fail_depth();
  }

  bool word(Token& token);
  bool brackets(Token& token);
  [[noreturn]] void fail_depth() const;

  const char* at_;
  const char* end_;
  Form syntax_;
  std::uint64_t max_depth_;
  std::uint64_t depth_ = 0;
};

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
  bool field(Token& token) {
    skip_blanks();
    if (at_ != end_ && *at_ == '"') return quoted_field(token);
    const char* const first = at_;
    const char* last = at_ = find_any(at_, end_, delimiter_, '\n', '\r');
    while (last != first && is_blank(last[-1])) --last;
    const std::string_view text(first, last);
    token = {text, text.empty() ? Form::absent : text == "\\N" ? Form::null : Form::field};
    return true;
  }

  /// A value of `type`: one field, unless it is a tuple or a QBit.
  bool value(const Type& type, Token& token);

  /// Whether `value` can take more than one field.
  static bool spreads(const Type& type);

 private:
  bool is_blank(char c) const { return (c == ' ' || c == '\t') && c != delimiter_; }

  void skip_blanks() {
    while (at_ != end_ && is_blank(*at_)) ++at_;
  }

  bool quoted_field(Token& token) {
    const char* const first = ++at_;
    Escapes escapes = Escapes::none;
    for (; (at_ = find_any(at_, end_, '"')) != end_; at_ += 2, escapes = Escapes::csv) {
      if (end_ - at_ > 1 && at_[1] == '"') continue;
      token = {{first, at_++}, Form::quoted_field, escapes};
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
