#pragma once

#include <memory>
#include <string_view>

#include "cast/cast.hpp"
#include "parse/parser.hpp"

namespace colwire {

/// Reads values whose text comes on its own, outside any format.
struct detail::TextParser {
  TextParser(const Type& type, const casting::Policy& policy);

  /// `text` must be padded.
  parse::Token token(std::string_view text) const;

  /// If it throws, the row may be half made.
  void append(std::string_view text, Builder& builder);

  parse::Context context;
  std::unique_ptr<parse::Parser> parser;
  bool admits_null;
  Buffer padded_text;
};

namespace casting {

/// Appends `bytes` as a String, a FixedString, an Enum's label or an aggregate state. Throws an `Error` if they are
/// none.
void append_as_bytes(Builder& builder, std::string_view bytes);

}  // namespace casting
}  // namespace colwire
