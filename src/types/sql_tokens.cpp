#include "types/sql_tokens.hpp"

#include "base/unescape.hpp"

namespace colwire {
namespace {

// A function whose name ends in `_size` measures what `text` starts with. It gives 0 if that is something else, and
// `unclosed` if it has no end.
constexpr std::size_t unclosed = std::string_view::npos;

/// Quotes inside which nothing is an escape.
struct RawQuotes {
  std::string_view open;
  std::string_view close;
};
constexpr RawQuotes typographic_string{"\u2018", "\u2019"};
constexpr RawQuotes typographic_name{"\u201c", "\u201d"};

std::size_t word_size(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && (is_word_character(text[size]) || text[size] == '$')) ++size;
  return size;
}

// The server passes over these as well, and editors do put a byte order mark first.
std::size_t wide_space_size(std::string_view text) {
  constexpr std::string_view spaces =
      "\u0085\u00a0\u180e\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u200c\u200d"
      "\u2028\u2029\u202f\u205f\u2060\u3000\ufeff";
  if (static_cast<unsigned char>(text.front()) < 0xc2) return 0;
  const std::string_view character = text.substr(0, text.front() == '\xc2' ? 2 : 3);
  return spaces.find(character) == std::string_view::npos ? 0 : character.size();
}

// These comments nest.
std::size_t block_comment_size(std::string_view text) {
  if (!text.starts_with("/*")) return 0;
  std::size_t at = 2;
  for (std::size_t depth = 1; depth > 0;) {
    if (at >= text.size()) return unclosed;
    const std::string_view pair = text.substr(at, 2);
    depth += pair == "/*" ? 1 : pair == "*/" ? -1 : 0;
    at += pair == "/*" || pair == "*/" ? 2 : 1;
  }
  return at;
}

std::size_t blank_size(std::string_view text) {
  if (text.empty()) return 0;
  const char first = text.front();
  if (is_space(first)) return 1;
  if (first != '-' && first != '/' && first != '#') return wide_space_size(text);
  for (const std::string_view start : {"--", "//", "# ", "#!"}) {
    if (text.starts_with(start)) return std::min(text.find('\n'), text.size());
  }
  return block_comment_size(text);
}

// In the quotes that `text` starts with, which a backslash or a second one escapes.
std::size_t quoted_size(std::string_view text) {
  const char quote = text.front();
  for (std::size_t at = 1; at < text.size(); ++at) {
    const bool doubled = text[at] == quote && text.substr(at + 1).starts_with(quote);
    if (text[at] == quote && !doubled) return at + 1;
    if (text[at] == '\\' || doubled) ++at;
  }
  return unclosed;
}

std::size_t raw_size(std::string_view text, const RawQuotes& quotes) {
  if (quotes.open.empty() || !text.starts_with(quotes.open)) return 0;
  const std::size_t close = text.find(quotes.close, quotes.open.size());
  return close == std::string_view::npos ? unclosed : close + quotes.close.size();
}

// The `$tag$` of `$tag$ any text $tag$`. Empty if `text` starts with something else.
RawQuotes heredoc_quotes(std::string_view text) {
  if (!text.starts_with('$')) return {};
  const std::size_t end = std::find_if_not(text.begin() + 1, text.end(), is_word_character) - text.begin();
  if (!text.substr(end).starts_with('$')) return {};
  return {text.substr(0, end + 1), text.substr(0, end + 1)};
}

std::size_t token_size(std::string_view text) {
  if (text.empty()) return 0;
  const char first = text.front();
  if (is_word_character(first)) return word_size(text);
  if (first == '\'' || first == '"' || first == '`') return quoted_size(text);
  if (first == '/') return std::max<std::size_t>(1, block_comment_size(text));
  for (const RawQuotes& quotes : {typographic_string, typographic_name, heredoc_quotes(text)}) {
    if (const std::size_t size = raw_size(text, quotes)) return size;
  }
  return std::max<std::size_t>(1, word_size(text));
}

std::optional<std::string> inside_quotes(std::string_view token) {
  if (quoted_size(token) != token.size()) return std::nullopt;
  const std::string_view inside = token.substr(1, token.size() - 2);
  std::string text(inside.size(), '\0');
  text.resize(unescape_backslashes(inside, text.data(), token.front()) - text.data());
  return text;
}

std::optional<std::string> inside_raw(std::string_view token, const RawQuotes& quotes) {
  if (token.empty() || raw_size(token, quotes) != token.size()) return std::nullopt;
  return std::string(token.substr(quotes.open.size(), token.size() - quotes.open.size() - quotes.close.size()));
}

}  // namespace

std::string_view Tokens::peek() const { return rest_.substr(0, token_size(rest_)); }

std::string_view Tokens::next_number() {
  const auto continues = [this](std::size_t i) {
    const char c = rest_[i];
    return is_word_character(c) || c == '.' || ((c == '-' || c == '+') && i > 0 && to_lower(rest_[i - 1]) == 'e');
  };
  std::size_t size = 0;
  while (size < rest_.size() && continues(size)) ++size;
  return take(size);
}

std::string_view Tokens::next_group() {
  const std::string_view first = next();
  std::string_view last = first;
  for (int depth = depth_change(first); depth > 0 && !rest_.empty(); depth += depth_change(last)) last = next();
  return through(first, last);
}

bool Tokens::accept(std::string_view word) {
  if (!equal_ignoring_case(peek(), word)) return false;
  take(word.size());
  return true;
}

void Tokens::skip_blanks() {
  for (std::size_t size = blank_size(rest_); size != 0 && size != unclosed; size = blank_size(rest_)) {
    rest_.remove_prefix(size);
  }
}

int depth_change(std::string_view token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

std::optional<std::string> name_in(std::string_view token) {
  if (is_word(token)) return std::string(token);
  if (token.starts_with('`') || token.starts_with('"')) return inside_quotes(token);
  return inside_raw(token, typographic_name);
}

std::optional<std::string> string_in(std::string_view token) {
  if (token.starts_with('\'')) return inside_quotes(token);
  return inside_raw(token, token.starts_with('$') ? heredoc_quotes(token) : typographic_string);
}

}  // namespace colwire
