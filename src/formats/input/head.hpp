#pragma once

#include <colwire/formats.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/input/block_filler.hpp"
#include "formats/input/sample.hpp"
#include "parse/context.hpp"
#include "parse/guess.hpp"

namespace colwire::formats {

/// What the first lines of a CSV or TSV file say about it. The arguments must outlive this.
class Head {
 public:
  Head(const Sample& sample, const InputOptions& options, FormatIs format_is, parse::Context& context);

  /// As in ClickHouse, a header is found even if the name of the format has none.
  Header header() const;

  /// Whether the first line could be a header although `header` finds none: it has only text, years and gaps.
  bool may_be_names() const;

  /// The first field of TSV with an escape that ClickHouse never writes, as in `C:\Users`. Empty if there is none.
  std::string_view field_with_odd_escape() const;

  /// Whether this TSV has CSV's quotes, as spreadsheets and data frames write it, and not ClickHouse's backslashes.
  /// A title does not count.
  bool is_quoted_like_csv() const;

  /// Lines that seem to stand above the table.
  struct Title {
    std::string_view first_line;
    const char* table;  ///< Where the header or the first row starts.
    bool is_certain;    ///< Whether none of the lines can be data.
  };
  std::optional<Title> title() const;

  /// Whether `other` would cut the lines from `first` on into a table, where `own` does not or does so by chance.
  bool is_better_cut_by(char own, char other, const char* first) const;

  /// Whether the lines are a table of several columns as they are cut.
  bool is_table() const;

  /// Whether any of the first rows has a backslash that is not that of a NULL.
  bool has_backslash() const;

 private:
  bool is_text(const parse::Token& token) const;
  bool has_line_of_types() const;
  bool names_structure(const Row& row) const;
  std::vector<parse::Guess> guess_below(std::size_t line) const;
  bool stands_out_as_names(std::size_t line) const;
  std::size_t fullest_line() const;
  bool cannot_be_data(std::size_t line, std::size_t header) const;

  const Sample& sample_;
  std::span<const Sample::Line> lines_;
  const InputOptions& options_;
  FormatIs format_is_;
  std::optional<Schema> structure_;  // The columns that a file without a header has.
  parse::Context& context_;
};

}  // namespace colwire::formats
