// Documents whose text comes on its own, outside any format.

#include "base/fail.hpp"
#include "columns/cell.hpp"
#include "parse/json_column.hpp"
#include "parse/parser.hpp"

namespace colwire {

Column parse::json_column(const Column& texts, const Type& json_type, const Limits& limits) {
  Context context({.limits = limits});
  const std::unique_ptr<Parser> parser = make_parser(json_type, context);
  Builder builder(json_type);
  try {
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const std::string_view text = bytes_at(texts, row);
      if (!parser->append({text, text.empty() ? Form::absent : Form::json}, builder)) throw context.error({});
    }
  } catch (const Error& error) {
    // The caller knows the column, so the path goes into the reason.
    const std::string& path = error.location().column;
    throw rewrapped(
        error, error.code() == ErrorCode::type_mismatch ? ErrorCode::corrupt : error.code(),
        path.empty() ? error.reason() : fmt::format("at the JSON path {}: {}", excerpt(path), error.reason()));
  }
  return builder.finish();
}

}  // namespace colwire
