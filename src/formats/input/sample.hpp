#pragma once

#include <colwire/error.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/ascii.hpp"
#include "formats/input/resume.hpp"
#include "formats/input/splitters.hpp"
#include "formats/input/window.hpp"

namespace colwire::formats {

inline bool is_empty(const parse::Token& token) { return trimmed(token.text).empty(); }

/// Whether these fields are nothing but delimiters and spaces.
inline bool is_empty_line(std::span<const parse::Token> row) {
  return std::ranges::all_of(row, [](const parse::Token& token) {
    return token.form != parse::Form::quoted_field && token.form != parse::Form::string && is_empty(token);
  });
}

/// The texts of a header's line, up to the last that is not empty.
std::vector<std::string> header_texts(const Row& row);

/// The first rows of a text, for deciding how to read it. Empty lines are left out. It stops before a malformed row
/// that it cannot pass over, which whoever reads the text reports when it gets there.
class Sample {
 public:
  struct Line {
    Row row;
    std::string_view text;  ///< With its line end.
  };

  /// Gives how far a malformed row reaches, for a reader that will pass over it.
  using FindBroken = std::function<BrokenRow(std::string_view text, const Error& error)>;

  /// Looks at `window.bytes()`, from `first` on if that is given. They must stay as they are.
  Sample(const Window& window, std::unique_ptr<Splitter> splitter, const char* first = nullptr,
         FindBroken find_broken = {});

  const Window& window() const { return *window_; }

  /// Enough rows to tell a header and a title from data, and the bytes after them.
  std::span<const Line> head() const { return head_; }
  std::string_view rest() const { return rest_; }

  /// What cut the head short, if a malformed row did.
  const std::optional<Error>& fault() const { return fault_; }

  /// The number of fields that all rows of the head have, or 0.
  std::size_t common_width() const;

  /// Calls `visit(row)` for up to `most` rows, from `head()[first]` on.
  template <typename Visit>
  void for_each_row(std::size_t first, std::size_t most, Visit&& visit) const {
    if (first >= head_.size()) return;
    std::string_view text(head_[first].text.data(), rest_.data() + rest_.size());
    Row row;
    for (std::size_t rows = 0; rows < most && next(text, row); ++rows) visit(row);
  }

  /// Calls `visit(place, token)` for the values of those rows that have `width` of them. Quotes mark a string
  /// unless the file has them around everything, and then they are left out.
  template <typename Visit>
  void for_each_value(std::size_t first, std::size_t most, std::size_t width, Visit&& visit) const {
    const bool quotes_mean_nothing = !has_bare_field(first);
    for_each_row(first, most, [&](const Row& row) {
      for (std::size_t place = 0; row.size() == width && place < width; ++place) {
        parse::Token token = row[place];
        if (quotes_mean_nothing && token.form == parse::Form::quoted_field) token.form = parse::Form::field;
        visit(place, token);
      }
    });
  }

 private:
  bool next(std::string_view& text, Row& row) const;
  bool pass_broken_row(const char* first, const Error& error, std::string_view& text) const;
  bool has_bare_field(std::size_t first) const;

  const Window* window_;
  std::unique_ptr<Splitter> splitter_;
  FindBroken find_broken_;
  std::vector<Line> head_;
  std::string_view rest_;
  std::optional<Error> fault_;
};

}  // namespace colwire::formats
