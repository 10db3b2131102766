#pragma once

#include <cstddef>

#include "base/text_appender.hpp"

namespace colwire::formats {

/// Appends valid UTF-8 on one line, with nothing in it that a terminal would obey, and returns its width in the
/// terminal's cells. Controls and invalid bytes are spelled `\n` or `\x1B`, and invisible formatting `\u{202E}`.
std::size_t append_for_terminal(PaddedView bytes, TextAppender& out);

}  // namespace colwire::formats
