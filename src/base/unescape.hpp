#pragma once

#include <optional>
#include <string_view>

// Each function writes what `text` stands for, and returns the end of it. @pre `text.size()` bytes are writable.

namespace colwire {

/// ClickHouse's backslash escapes, as in TSV and SQL. Inside the quotes `quote`, two of them stand for one.
char* unescape_backslashes(std::string_view text, char* out, std::optional<char> quote = {});

/// The inside of a JSON string. Invalid UTF-8 passes through; a bad escape is `ErrorCode::corrupt`.
char* unescape_json(std::string_view text, char* out);

}  // namespace colwire
