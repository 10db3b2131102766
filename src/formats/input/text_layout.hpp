#pragma once

#include <colwire/formats.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/input/block_filler.hpp"
#include "formats/input/inference.hpp"
#include "formats/input/splitters.hpp"
#include "formats/input/window.hpp"

namespace colwire::formats {

/// How to read the rows of a text.
struct TextLayout {
  /// As the text turned out to be: TSV with quotes is CSV.
  Family family = Family::tsv;
  parse::Settings settings{};
  Schema schema{};

  /// Makes a splitter for the rows of data. Any thread may call it.
  std::function<std::unique_ptr<Splitter>(const TextLayout& layout)> row_splitter{};

  /// The column, or `no_column`, for each place of a row.
  std::vector<std::size_t> columns{};

  /// How many empty fields follow them, where every line ends in delimiters.
  std::size_t padding = 0;

  /// Null if the types were given.
  std::unique_ptr<Inference> inference{};

  /// The header, and its lines as they were written.
  Header header = Header::none;
  std::string header_text{};

  char line_end = '\n';

  /// Whether the rows stand in a document of JSON or JSONCompact.
  bool is_document = false;

  /// The columns that have a float without NULL, by the types of a document.
  std::set<std::size_t> with_bare_floats{};

  parse::Settings settings_of(std::size_t column) const;

  bool has_lines() const { return family == Family::csv || family == Family::tsv || family == Family::tsv_raw; }

  /// The first and the last character of a row that is no line.
  std::string_view brackets() const {
    return family == Family::values ? "()" : family == Family::json_compact_each_row ? "[]" : "{}";
  }

  /// Where in `text`, which starts anywhere, a row seems to end: the next few have the right number of fields.
  std::optional<std::size_t> guess_row_end(std::string_view text) const;

  /// What a user would call a text that has lines. TSV with quotes is still TSV to them.
  Family family_to_name(const InputOptions& options) const {
    return family == Family::csv && settings.csv_delimiter != '\t' ? Family::csv : options.format->family;
  }

  /// For any family but JSONEachRow. `types` are as for `csv_splitter`.
  std::unique_ptr<Splitter> make_splitter(std::vector<Type> types = {}) const;
};

/// Reads the start of a text, and leaves `window` at the first row of data.
TextLayout find_layout(Window& window, const InputOptions& options, FormatIs format_is);

}  // namespace colwire::formats
