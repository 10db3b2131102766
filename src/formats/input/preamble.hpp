#pragma once

#include <colwire/formats.hpp>

#include <cstddef>
#include <optional>

#include "formats/input/window.hpp"

namespace colwire::formats {

/// What the very start of a text says.
struct Preamble {
  char line_end = '\n';

  /// From the line by which a CSV file tells Excel its delimiter: `sep=;`.
  std::optional<char> delimiter{};
};

/// Refuses what is no text, and passes over a byte order mark, a `sep=` line and `options.skip_lines`. It leaves
/// `sample_bytes` in the window, if the text has them.
Preamble read_preamble(Window& window, const InputOptions& options, std::size_t sample_bytes);

}  // namespace colwire::formats
