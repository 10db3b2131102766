#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/ascii.hpp"

// ClickHouse's lexical rules, for types and statements alike.

namespace colwire {

/// Words, quoted text and single symbols, without spaces and comments. A quote or comment that is never closed is a
/// token that reaches to the end. Looking ahead is copying it.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { skip_blanks(); }

  /// The text from the next token on.
  std::string_view rest() const { return rest_; }

  /// Empty at the end.
  std::string_view peek() const;
  std::string_view next() { return take(peek().size()); }

  /// The characters of an unsigned integer or float, unchecked. To `next`, `1.5` is three tokens, as `t.1` is.
  std::string_view next_number();

  /// The next token; and if that is an opening bracket, all up to the one that closes it.
  std::string_view next_group();

  /// Takes the next token if it is `word`, in any letter case.
  bool accept(std::string_view word);

  /// Takes `size` characters, and then any blanks.
  std::string_view take(std::size_t size) {
    const std::string_view token = rest_.substr(0, size);
    rest_.remove_prefix(token.size());
    skip_blanks();
    return token;
  }

 private:
  void skip_blanks();

  std::string_view rest_;
};

inline bool is_any(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(), [token](auto word) { return equal_ignoring_case(token, word); });
}

inline bool is_word(std::string_view token) { return !token.empty() && is_word_character(token.front()); }

/// 1 for an opening bracket of any shape, -1 for a closing one, and otherwise 0.
int depth_change(std::string_view token);

/// The text from the start of one token to the end of a later one.
inline std::string_view through(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

/// What a word or a quoted name stands for. Nothing for any other token.
std::optional<std::string> name_in(std::string_view token);

/// What a string literal stands for. Nothing for any other token.
std::optional<std::string> string_in(std::string_view token);

}  // namespace colwire
