#pragma once

#include <colwire/limits.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input/splitters.hpp"
#include "formats/input/window.hpp"

// What stands around the rows of JSON and JSONCompact, which are those of JSONEachRow and JSONCompactEachRow:
//
//   {"meta": [{"name": "n", "type": "UInt8"}], "data": [ROW, ROW], "totals": ROW,
//    "extremes": {"min": ROW, "max": ROW}, "rows": 2, "exception": "Code: 395. ..."}

namespace colwire::formats {

/// Whether a text is such a document, and not rows alone.
bool starts_document(std::string_view text);

struct DocumentHead {
  std::vector<std::string> names;
  std::vector<std::string> types;
  bool is_compact = false;  ///< The rows are arrays.
};

/// Leaves `window` at the first row.
DocumentHead read_document_head(Window& window, const Limits& limits);

/// `rows`, up to the bracket that ends them. That one stays in the text.
std::unique_ptr<Splitter> document_splitter(std::unique_ptr<Splitter> rows, char opening_bracket);

/// Each is empty, or has its rows as the end of a document that has no others: `ROW,ROW]}`.
struct DocumentTail {
  std::string totals;
  std::string extremes;
};

/// Reads on from the end of the rows. Throws the document's exception, and if it is cut or anything follows it.
DocumentTail read_document_tail(Window& window, const Limits& limits);

}  // namespace colwire::formats
