#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "base/ascii.hpp"

namespace colwire::client {

/// Words, quoted text and single symbols, without spaces and comments. Looking ahead is copying it.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next() {
    while (const std::size_t blank = blank_size()) rest_.remove_prefix(blank);
    const std::string_view token = rest_.substr(0, token_size());
    rest_.remove_prefix(token.size());
    return token;
  }

  std::string_view peek() const { return Tokens(*this).next(); }

 private:
  std::size_t through(std::string_view end, std::size_t from) const {
    const std::size_t at = rest_.find(end, from);
    return at == std::string_view::npos ? rest_.size() : at + end.size();
  }

  // The server passes over these as well, and editors do put a byte order mark first.
  std::size_t wide_space_size() const {
    constexpr std::string_view spaces =
        "\u0085\u00a0\u180e\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u200c\u200d"
        "\u2028\u2029\u202f\u205f\u2060\u3000\ufeff";
    if (rest_.empty() || static_cast<unsigned char>(rest_.front()) < 0xc2) return 0;
    const std::string_view character = rest_.substr(0, rest_.front() == '\xc2' ? 2 : 3);
    return spaces.find(character) == std::string_view::npos ? 0 : character.size();
  }

  std::size_t blank_size() const {
    if (!rest_.empty() && is_space(rest_.front())) return 1;
    if (const std::size_t size = wide_space_size()) return size;
    for (const std::string_view start : {"--", "//", "# ", "#!"}) {
      if (rest_.starts_with(start)) return through("\n", 2);
    }
    if (!rest_.starts_with("/*")) return 0;
    std::size_t at = 2;
    for (std::size_t depth = 1; depth > 0 && at < rest_.size();) {  // These comments nest.
      const std::string_view pair = rest_.substr(at, 2);
      depth += pair == "/*" ? 1 : pair == "*/" ? -1 : 0;
      at += pair == "/*" || pair == "*/" ? 2 : 1;
    }
    return at;
  }

  std::size_t word_end(std::size_t from) const {
    return std::find_if_not(rest_.begin() + from, rest_.end(), is_word_character) - rest_.begin();
  }

  std::size_t token_size() const {
    if (rest_.empty()) return 0;
    const char first = rest_.front();
    if (first == '\'' || first == '"' || first == '`') {
      for (std::size_t at = 1; at < rest_.size(); ++at) {
        const bool doubled = rest_[at] == first && rest_.substr(at + 1).starts_with(first);
        if (rest_[at] == first && !doubled) return at + 1;
        if (rest_[at] == '\\' || doubled) ++at;
      }
      return rest_.size();
    }
    if (rest_.starts_with("\u2018")) return through("\u2019", 1);  // Typographic quotes, which have no escapes.
    if (rest_.starts_with("\u201c")) return through("\u201d", 1);
    if (first == '$' && rest_.substr(word_end(1)).starts_with('$')) {  // $tag$ any text $tag$
      const std::string_view tag = rest_.substr(0, word_end(1) + 1);
      return through(tag, tag.size());
    }
    return std::max<std::size_t>(1, word_end(0));
  }

  std::string_view rest_;
};

inline bool is_any(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(), [token](auto word) { return equal_ignoring_case(token, word); });
}

inline bool is_word(std::string_view token) { return !token.empty() && is_word_character(token.front()); }

/// The word, which may be in quotes as any name may. Empty if the token is something else.
inline std::string_view bare_word(std::string_view token) {
  const bool quoted = token.size() > 2 && (token.front() == '`' || token.front() == '"');
  if (quoted) token = token.substr(1, token.size() - 2);
  return std::all_of(token.begin(), token.end(), is_word_character) ? token : std::string_view();
}

}  // namespace colwire::client
