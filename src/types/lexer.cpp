#include "types/lexer.hpp"

#include <algorithm>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "base/split.hpp"
#include "base/unescape.hpp"

namespace colwire {
namespace {

std::size_t word_size(std::string_view text) {
  const auto in_word = [](char c) { return is_word_character(c) || c == '$'; };
  return static_cast<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
}

std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t position = text.find(mark);
  return position == std::string_view::npos ? std::string_view() : text.substr(position + mark.size());
}

std::string_view without_leading_blanks(std::string_view text) {
  while (true) {
    if (!text.empty() && is_space(text.front())) {
      text.remove_prefix(1);
    } else if (text.starts_with("--")) {
      text = after(text, "\n");
    } else if (text.starts_with("/*") && text.find("*/", 2) != std::string_view::npos) {
      text = after(text.substr(2), "*/");
    } else {
      return text;
    }
  }
}

}  // namespace

Lexer::Lexer(std::string_view text, const Limits& limits)
    : text_(text), rest_(without_leading_blanks(text)), max_depth_(limits.max_depth) {
  if (text.size() > limits.max_type_bytes) {
    fail_limit(fmt::format("a type of {} bytes", text.size()), "max_type_bytes", limits.max_type_bytes);
  }
}

bool Lexer::at_name() const { return is_word_character(peek()) || peek() == '`' || peek() == '"'; }

bool Lexer::accept(std::string_view symbol) {
  if (!rest_.starts_with(symbol)) return false;
  take(symbol.size());
  return true;
}

void Lexer::expect(std::string_view symbol) {
  if (!accept(symbol)) fail_expected(excerpt(symbol));
}

bool Lexer::accept_word(std::string_view keyword) {
  if (!equal_ignoring_case(rest_.substr(0, word_size(rest_)), keyword)) return false;
  take(keyword.size());
  return true;
}

std::string_view Lexer::word(std::string_view expected) {
  if (!is_word_character(peek())) fail_expected(expected);
  return take(word_size(rest_));
}

std::string Lexer::name() { return peek() == '`' || peek() == '"' ? quoted() : std::string(word("a name")); }

std::string Lexer::dotted_name() {
  std::string path = name();
  while (accept(".")) path += '.' + name();
  return path;
}

std::string Lexer::string() {
  if (peek() != '\'') fail_expected("a string in single quotes");
  return quoted();
}

std::string_view Lexer::number() {
  const auto continues = [this](std::size_t i) {
    const char c = rest_[i];
    return is_word_character(c) || c == '.' || ((c == '-' || c == '+') && i > 0 && to_lower(rest_[i - 1]) == 'e');
  };
  std::size_t size = 0;
  while (size < rest_.size() && continues(size)) ++size;
  return take(size);
}

std::uint64_t Lexer::unsigned_integer() {
  const std::string_view digits = rest_.substr(0, word_size(rest_));
  const std::optional<std::uint64_t> value = parse_number<std::uint64_t>(digits);
  if (!value) fail_expected("a whole number");
  take(digits.size());
  return *value;
}

void Lexer::descend() {
  if (++depth_ > max_depth_) fail_limit("the nesting of a type", "max_depth", max_depth_);
}

void Lexer::fail_expected(std::string_view what) const {
  fail(ErrorCode::corrupt, "expected {} at character {} of {}, found {}", what, text_.size() - rest_.size() + 1,
       excerpt(text_), at_end() ? "the end" : excerpt(rest_.substr(0, 20)));
}

std::string_view Lexer::take(std::size_t size) {
  const std::string_view token = rest_.substr(0, size);
  rest_ = without_leading_blanks(rest_.substr(size));
  return token;
}

std::string Lexer::quoted() {
  const char quote = peek();
  for (std::size_t i = 1; i < rest_.size(); ++i) {
    if (rest_[i] == '\\' || (rest_[i] == quote && i + 1 < rest_.size() && rest_[i + 1] == quote)) {
      ++i;
    } else if (rest_[i] == quote) {
      const std::string_view inside = take(i + 1).substr(1, i - 1);
      std::string text(inside.size(), '\0');
      text.resize(unescape_backslashes(inside, text.data(), quote) - text.data());
      return text;
    }
  }
  fail_expected("a closing quote for the text");
}

}  // namespace colwire
