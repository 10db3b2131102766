#pragma once

#include <colwire/limits.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/sql_tokens.hpp"

namespace colwire {

/// `Tokens` for a parser of types and structures: it checks the limits, and throws for what is not expected.
/// It is small, so looking ahead is copying it.
class Lexer {
 public:
  Lexer(std::string_view text, const Limits& limits);

  /// The first character of the next token; NUL at the end.
  char peek() const { return at_end() ? '\0' : tokens_.rest().front(); }
  bool at_end() const { return tokens_.rest().empty(); }
  bool at_name() const;

  /// Takes `symbol` if it is next.
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);

  /// Takes `keyword`, in any letter case, if it is the next word.
  bool accept_word(std::string_view keyword) { return tokens_.accept(keyword); }
  std::string_view word(std::string_view expected);

  /// A word, or anything in backticks or double quotes.
  std::string name();
  std::string dotted_name();
  std::string string();

  /// The characters of an unsigned integer or float, unchecked.
  std::string_view number() { return tokens_.next_number(); }
  std::uint64_t unsigned_integer();

  /// Calls `item` for each of `item, item, ...` up to `close`, one level deeper. The last comma is optional.
  template <typename Item>
  void list_until(std::string_view close, Item&& item) {
    descend();
    while (!accept(close)) {
      item();
      if (!accept(",") && !tokens_.rest().starts_with(close)) fail_expected("\",\" or \"" + std::string(close) + '"');
    }
    ascend();
  }

  void descend();
  void ascend() { --depth_; }

  [[noreturn]] void fail_expected(std::string_view what) const;

 private:
  std::string unquote_next(std::optional<std::string> (*unquote)(std::string_view));

  std::string_view text_;
  Tokens tokens_;
  std::uint64_t max_depth_;
  std::uint64_t depth_ = 0;
};

}  // namespace colwire
