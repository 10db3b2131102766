#include "parse/scanner.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/fail.hpp"
#include "base/unescape.hpp"
#include "types/make_type.hpp"

namespace colwire::parse {
namespace {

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

/// Most escapes in ClickHouse's JSON are `\/` and `\"`. From the first other one, `unescape_json` does the rest.
char* unescape_padded_json(std::string_view text, char* out) {
  const char* const end = text.data() + text.size();
  const char* copied = text.data();
  const auto copy_until = [&](const char* stop) {
    std::memcpy(out, copied, stretch_bytes);
    out += stop - copied;
    copied = stop;
  };
  for (const char* at = copied; at < end; at += stretch_bytes) {
    const auto size = std::min(static_cast<std::size_t>(end - at), stretch_bytes);
    for (Marks left = marks_of(at, '\\') & first_bytes(size); left != 0; left &= left - 1) {
      copy_until(at + first_of(left));
      if (copied + 1 == end || (copied[1] != '/' && copied[1] != '"')) return unescape_json({copied, end}, out);
      ++copied;
    }
    copy_until(at + size);
  }
  return out;
}

}  // namespace

void Token::resolve_escapes(Buffer& out) const {
  char* const to = out.room(text.size());
  if (escapes == Escapes::json) return out.commit(unescape_padded_json(text, to));
  if (escapes == Escapes::csv) return out.commit(undouble_quotes(text, to));
  out.commit(unescape_backslashes(text, to, escapes == Escapes::sql ? std::optional('\'') : std::nullopt));
}

bool Scanner::string_by_steps(Token& token, char quote, Escapes if_escaped) {
  const char* const first = ++at_;
  Escapes escapes = Escapes::none;
  while ((at_ = find_any(at_, end_, quote, '\\')) != end_) {
    const bool has_next = end_ - at_ > 1;
    if (*at_ == quote && !(quote == '\'' && has_next && at_[1] == quote)) {
      token.set(first, at_++, Form::string, escapes);
      return true;
    }
    escapes = if_escaped;
    at_ += has_next ? 2 : 1;
  }
  return false;
}

bool Scanner::word(Token& token) {
  const char* const first = at_;
  const char* last = first;
  while (last != end_ && class_of(*last) == Character::numeric) ++last;
  const char* const after_number = last;
  while (last != end_ && class_of(*last) != Character::other) ++last;

  token.set(first, last, syntax_);
  at_ = last;
  if (last == after_number && last != first) return true;
  if (equal_ignoring_case(token.text, "null")) token.form = Form::null;
  if (token.form == Form::null || is_keyword(token.text)) return true;
  if (last != end_) at_ = first;
  return false;
}

/// Looks only at the brackets outside double quotes, for as long as those are the only quotes and none is escaped.
bool Scanner::brackets(Token& token) {
  std::uint64_t depth = 0;
  Marks quoted = 0;
  for (const char* at = at_; at < end_; at += stretch_bytes) {
    const Marks quotes = marks_of(at, '"');
    const Marks after_backslashes = marks_of(at, '\\') << 1 | (at != at_ && at[-1] == '\\' ? 1 : 0);
    const Marks doubtful = (quotes & after_backslashes) | (syntax_ == Form::literal ? marks_of(at, '\'') : 0);
    const bool starts_quoted = quoted >> (stretch_bytes - 1) != 0;
    quoted = between_pairs(quotes ^ (starts_quoted ? 1 : 0));
    // The square and the curly ones differ in one bit, as do the two round ones.
    const Marks brackets = marks_where(
        at, [](Lanes lanes) { return ((lanes | 0x20) == '{') | ((lanes | 0x20) == '}') | ((lanes | 1) == ')'); });
    for (Marks left = brackets & ~quoted & before_first(doubtful); left != 0; left &= left - 1) {
      const char* const bracket = at + first_of(left);
      if (bracket >= end_) break;
      if (opens(*bracket)) {
        check_depth(depth_ + ++depth);
      } else if (--depth == 0) {
        token.set(at_, bracket + 1, syntax_);
        at_ = bracket + 1;
        return true;
      }
    }
    if (doubtful != 0) break;
  }
  return brackets_by_steps(token);
}

bool Scanner::brackets_by_steps(Token& token) {
  const char* const first = at_;
  for (std::uint64_t depth = 0; at_ != end_;) {
    const char c = *at_;
    if (c == '"' || (c == '\'' && syntax_ == Form::literal)) {
      if (!string(token, c, Escapes::none)) return false;
      continue;
    }
    ++at_;
    if (opens(c)) {
      check_depth(depth_ + ++depth);
    } else if ((c == ']' || c == '}' || c == ')') && --depth == 0) {
      token.set(first, at_, syntax_);
      return true;
    }
  }
  return false;
}

void Scanner::fail_depth() const { fail_limit("the nesting of a value", "max_depth", max_depth_); }

bool CsvScanner::spreads(const Type& type) {
  const TypeNode& node = type.node();
  return node.kind == TypeKind::tuple || node.kind == TypeKind::qbit ||
         (node.kind == TypeKind::nullable && spreads(node.children[0]));
}

/// ClickHouse writes a QBit's commas without quotes around them.
bool CsvScanner::vector(Token& token) {
  if (!field(token)) return false;
  if (token.form != Form::field || !token.text.starts_with('[')) return true;
  const char* const first = token.text.data();
  while (!token.text.ends_with(']')) {
    if (!accept_delimiter() || !field(token)) return false;
  }
  token.set(first, at_, Form::field);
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
  token.set(first, at_, Form::csv_tuple);
  return true;
}

}  // namespace colwire::parse
