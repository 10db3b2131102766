#pragma once

#include <colwire/formats.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/text_appender.hpp"
#include "parse/context.hpp"
#include "parse/token.hpp"

namespace colwire::formats {

/// A table's DEFAULT for one column, which goes to the rows that a server would give it to.
class ColumnDefault {
 public:
  /// `can_mark` says whether anyone is told of the rows that need a DEFAULT which is no literal.
  ColumnDefault(Field field, std::string_view sql, const parse::Settings& settings, bool can_mark);

  /// Puts the literal in place of each missing value, or else marks its row; `first_row` is that of the first token.
  /// Stops at a value for which it can do neither, and returns how many tokens came before.
  std::size_t fill_in(std::span<parse::Token> tokens, std::size_t first_row);

  /// Why `fill_in` stopped.
  Error refusal() const;

  /// Forgets the marks after the first `rows`.
  void truncate(std::size_t rows);

  /// A byte for each of a block's `rows`, or none if no row is marked. The next block starts with no marks.
  std::vector<std::uint8_t> take_marks(std::size_t rows);

 private:
  bool is_missing(const parse::Token& token) const;
  std::optional<parse::Token> as_literal() const;

  Field field_;
  PaddedString sql_;
  parse::Settings settings_;
  bool can_mark_;
  bool keeps_null_;  // A server gives a NULL in a Variant or Dynamic the DEFAULT.
  bool takes_any_text_;
  bool has_tried_literal_ = false;
  std::optional<parse::Token> literal_;  // Points into `sql_`.
  std::vector<std::uint8_t> marks_;      // Up to the last row that is marked.
};

}  // namespace colwire::formats
