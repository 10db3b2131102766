#pragma once

#include <colwire/formats.hpp>

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "formats/input/splitters.hpp"
#include "formats/input/window.hpp"
#include "parse/guess.hpp"

namespace colwire::formats {

/// How to read the rows of a text.
struct TextLayout {
  Schema schema;
  std::unique_ptr<Splitter> splitter;

  /// The column, or `no_column`, for each place of a row.
  std::vector<std::size_t> columns;

  /// How many empty fields follow them, where every line ends in delimiters.
  std::size_t padding = 0;

  /// For each column of the schema. There are guesses only if the types are inferred.
  std::deque<parse::Context> contexts;
  std::vector<parse::Guess> guesses;
};

/// Looks at the start of a text for its header and types, and for what would make it misread: a title, another
/// separator, ambiguous dates or numbers. Leaves `window` at the first row of data.
TextLayout find_layout(Window& window, const InputOptions& options);

/// `--structure` with `schema`, as it is typed in a shell.
std::string structure_option(const Schema& schema);

constexpr bool is_delimited(Family family) {
  return family == Family::csv || family == Family::tsv || family == Family::tsv_raw;
}

}  // namespace colwire::formats
