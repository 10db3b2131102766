#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace colwire::formats {

/// Valid UTF-8 on one line, with nothing in it that a terminal would obey.
struct TerminalText {
  std::string text;
  std::size_t width = 0;  ///< In the terminal's cells.

  /// Spells out controls and invalid bytes as `\n` or `\x1B`, and invisible formatting as `\u{202E}`.
  static TerminalText of(std::string_view bytes);
};

}  // namespace colwire::formats
