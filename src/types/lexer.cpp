#include "types/lexer.hpp"

#include "base/fail.hpp"
#include "base/split.hpp"

namespace colwire {

Lexer::Lexer(std::string_view text, const Limits& limits) : text_(text), tokens_(text), max_depth_(limits.max_depth) {
  if (text.size() > limits.max_type_bytes) {
    fail_limit(fmt::format("a type of {} bytes", text.size()), "max_type_bytes", limits.max_type_bytes);
  }
}

bool Lexer::at_name() const { return is_word_character(peek()) || peek() == '`' || peek() == '"'; }

bool Lexer::accept(std::string_view symbol) {
  if (!tokens_.rest().starts_with(symbol)) return false;
  tokens_.take(symbol.size());
  return true;
}

void Lexer::expect(std::string_view symbol) {
  if (!accept(symbol)) fail_expected(excerpt(symbol));
}

std::string_view Lexer::word(std::string_view expected) {
  if (!is_word_character(peek())) fail_expected(expected);
  return tokens_.next();
}

std::string Lexer::name() {
  if (!at_name()) fail_expected("a name");
  return unquote_next(name_in);
}

std::string Lexer::dotted_name() {
  std::string path = name();
  while (accept(".")) path += '.' + name();
  return path;
}

std::string Lexer::string() {
  if (peek() != '\'') fail_expected("a string in single quotes");
  return unquote_next(string_in);
}

std::uint64_t Lexer::unsigned_integer() {
  const std::string_view digits = tokens_.peek();
  const std::optional<std::uint64_t> value = parse_number<std::uint64_t>(digits);
  if (!value) fail_expected("a whole number");
  tokens_.take(digits.size());
  return *value;
}

void Lexer::descend() {
  if (++depth_ > max_depth_) fail_limit("the nesting of a type", "max_depth", max_depth_);
}

void Lexer::fail_expected(std::string_view what) const {
  const std::string_view rest = tokens_.rest();
  fail(ErrorCode::corrupt, "expected {} at character {} of {}, found {}", what, text_.size() - rest.size() + 1,
       excerpt(text_), at_end() ? "the end" : excerpt(rest.substr(0, 20)));
}

std::string Lexer::unquote_next(std::optional<std::string> (*unquote)(std::string_view)) {
  const std::string_view token = tokens_.peek();
  std::optional<std::string> text = unquote(token);
  if (!text) fail_expected("a closing quote for the text");
  tokens_.take(token.size());
  return std::move(*text);
}

}  // namespace colwire
