#pragma once

#include <colwire/formats.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/input/splitters.hpp"
#include "formats/input/window.hpp"
#include "parse/guess.hpp"

namespace colwire::formats {

/// Whether a line of CSV or TSV has nothing but delimiters and spaces.
inline bool is_empty_line(std::span<const parse::Token> row) {
  return std::ranges::all_of(row, [](const parse::Token& token) {
    return token.form != parse::Form::quoted_field && token.form != parse::Form::string && trimmed(token.text).empty();
  });
}

/// The first rows of a text, for deciding how to read it. It stops before a malformed row, which whoever reads the
/// text reports when it gets there.
class Sample {
 public:
  struct Line {
    Row row;
    std::string_view text;  ///< With its line end.
  };

  /// Looks at `window.bytes()`, which must stay as they are. Empty lines are left out.
  Sample(const Window& window, std::unique_ptr<Splitter> splitter);

  /// Enough rows to tell a header and a title from data.
  std::span<const Line> head() const { return head_; }

  /// Calls `visit(row)` for each row from `head()[first]` on, up to the number that types are inferred from.
  template <typename Visit>
  void for_each_row(std::size_t first, Visit&& visit) const {
    if (first >= head_.size()) return;
    std::string_view text(head_[first].text.data(), text_.data() + text_.size());
    Row row;
    for (std::size_t rows = 0; rows < most_rows && next(text, row); ++rows) visit(row);
  }

  /// What stopped the sample within its head, and where.
  struct Fault {
    Error error;
    const char* at;
  };
  const std::optional<Fault>& fault() const { return fault_; }

  static constexpr std::size_t most_rows = 25'000;  // As in ClickHouse.
  static constexpr std::size_t most_bytes = std::size_t{4} << 20;

 private:
  bool next(std::string_view& text, Row& row) const;

  std::string_view text_;
  bool last_;
  std::unique_ptr<Splitter> splitter_;
  std::vector<Line> head_;
  std::optional<Fault> fault_;
};

}  // namespace colwire::formats
