#pragma once

#include <colwire/formats.hpp>

#include <cstddef>
#include <optional>

#include "formats/input/sample.hpp"
#include "parse/context.hpp"

namespace colwire::formats {

/// What the first lines of a CSV or TSV file say about it. The arguments must outlive this.
class Head {
 public:
  Head(const Sample& sample, const InputOptions& options, parse::Context& context);

  /// As in ClickHouse, a header is found even if the name of the format has none.
  Header header() const;

  /// Whether the first line could be a header although `header` finds none: it has only text, years and gaps.
  bool may_be_names() const;

  /// The first field of TSV with an escape that ClickHouse never writes, as in `C:\Users`. Empty if there is none.
  std::string_view field_with_odd_escape() const;

  /// Whether this TSV has CSV's quotes, as spreadsheets and data frames write it, and not ClickHouse's backslashes.
  bool is_quoted_like_csv() const;

  /// These throw, naming the cause, if the file would be misread.
  void check_separator(char own) const;
  void check_for_title() const;

 private:
  bool is_text(const parse::Token& token) const;
  bool has_line_of_types() const;
  bool names_structure(const Row& row) const;
  bool stands_out_as_names(std::size_t line) const;
  bool is_better_cut_by(char own, char other) const;

  const Sample& sample_;
  std::span<const Sample::Line> lines_;
  const InputOptions& options_;
  std::optional<Schema> structure_;  // The columns that a file without a header has.
  parse::Context& context_;
};

}  // namespace colwire::formats
