#pragma once

#include <functional>

#include "formats/input/preamble.hpp"
#include "formats/input/sample.hpp"
#include "formats/input/text_layout.hpp"

namespace colwire::formats {

inline constexpr std::string_view usual_separators = "\t;,|";

/// Settles in `layout` how the lines of CSV or TSV are cut, and moves `window` past a title. Where the format is named,
/// or the text is ambiguous, another separator or a title is an error. `take_sample` cuts as `layout` says.
void find_table(Window& window, const InputOptions& options, FormatIs format_is, const Preamble& preamble,
                TextLayout& layout, std::function<Sample()> take_sample);

}  // namespace colwire::formats
