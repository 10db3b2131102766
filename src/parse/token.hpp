#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"

namespace colwire::parse {

/// How a value was written. It decides what the text may mean, and the syntax of anything inside it.
enum class Form : std::uint8_t {
  absent,        ///< No value: a missing key, or an empty CSV field.
  null,          ///< `\N`, `NULL` or `null`, whichever the format has.
  field,         ///< A field of TSV, or one of CSV without quotes. It can be of any type.
  quoted_field,  ///< The inside of a CSV field in quotes.
  string,        ///< The inside of a JSON or SQL string.
  literal,       ///< Any other SQL value: `1`, `true`, `['a']`, `(1,2)`, `{1:2}`.
  json,          ///< Any other JSON value.
  csv_tuple,     ///< The CSV fields that a tuple is spread over.
};

/// Whether a value stands outside quotes in a syntax that has them around strings.
constexpr bool is_bare(Form form) { return form == Form::json || form == Form::literal; }

enum class Escapes : std::uint8_t { none, tsv, sql, csv, json };

/// One value, found but not yet read. Every format is cut into these, so each type has one parser for all of them.
struct Token {
  std::string_view text{};  ///< Padded: it stands in a `Buffer`, so `buffer_padding` bytes after it can be read.
  Form form = Form::absent;
  Escapes escapes = Escapes::none;

  /// For the loops that find tokens. GCC assigns a whole one by way of the stack, with loads that stall on the stores.
  [[gnu::always_inline]] void set(const char* first, const char* last, Form new_form,
                                  Escapes new_escapes = Escapes::none) {
    text = {first, static_cast<std::size_t>(last - first)};
    form = new_form;
    escapes = new_escapes;
  }

  bool has_value() const { return form > Form::null; }
  bool is_field() const { return form == Form::field || form == Form::quoted_field; }

  /// Appends the text with its escapes resolved.
  void unescape_to(Buffer& out) const { escapes == Escapes::none ? out.append(text) : resolve_escapes(out); }

  /// The text with its escapes resolved: in place if it has none, or else in `scratch`.
  std::string_view unescaped(Buffer& scratch) const {
    if (escapes == Escapes::none) return text;
    scratch.clear();
    resolve_escapes(scratch);
    return scratch.view();
  }

 private:
  void resolve_escapes(Buffer& out) const;
};

}  // namespace colwire::parse
