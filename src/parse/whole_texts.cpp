// Values whose text comes on its own, outside any format.

#include <colwire/builder.hpp>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "columns/cell.hpp"
#include "parse/json_column.hpp"
#include "parse/parser.hpp"

namespace colwire {

struct detail::TextParser {
  TextParser(const Type& type, const Limits& limits)
      : context({.limits = limits}), parser(parse::make_parser(type, context)) {}

  void append(const parse::Token& token, Builder& builder, std::string_view column = {}) {
    if (!parser->append(token, builder)) throw context.error(column);
  }

  parse::Context context;
  std::unique_ptr<parse::Parser> parser;
  Buffer padded_text;
};

void ColumnBuilder::append_text(std::string_view text) {
  if (!text_parser_) text_parser_ = std::make_shared<detail::TextParser>(type(), Limits{});
  Buffer& padded = text_parser_->padded_text;
  padded.clear();
  padded.append(text);
  // As a field, a blank would be taken for the default value of any type.
  parse::Token token{padded.view(), parse::Form::field};
  if (trimmed(text).empty() || (!type().admits_null() && parse::is_blank(token))) token.form = parse::Form::string;
  all_or_nothing([&] { text_parser_->append(token, *builder_, *name_); });
}

Column parse::json_column(const Column& texts, const Type& json_type, const Limits& limits) {
  detail::TextParser parser(json_type, limits);
  Builder builder(json_type);
  try {
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const std::string_view text = bytes_at(texts, row);
      parser.append({text, text.empty() ? Form::absent : Form::json}, builder);
    }
  } catch (const Error& error) {
    // The caller knows the column, so the path goes into the reason.
    const std::string& path = error.location().column;
    throw Error(error.code() == ErrorCode::type_mismatch ? ErrorCode::corrupt : error.code(),
                path.empty() ? error.reason() : fmt::format("at the JSON path {}: {}", excerpt(path), error.reason()));
  }
  return builder.finish();
}

}  // namespace colwire
