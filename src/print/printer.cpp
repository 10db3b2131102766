#include "print/printer.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "print/families.hpp"

namespace colwire::print {
namespace {

PrinterPtr nothing_printer(const Options& options) {
  return printer_from([null = null_text(options)](TextStore& store, std::size_t, std::size_t rows) {
    const Texts texts = store.views(rows);
    std::ranges::fill(texts, null);
    return texts;
  });
}

}  // namespace

PaddedView null_text(const Options& options) {
  if (options.null) return *options.null;
  const Style style = options.style;
  using Literal = std::array<char, 16 + buffer_padding>;
  static constexpr Literal tsv{"\\N"}, plain{"ᴺᵁᴸᴸ"}, sql{"NULL"}, json{"null"};
  const Literal& text = style == Style::plain                                   ? plain
                        : style == Style::quoted                                ? sql
                        : style == Style::json || style == Style::json_indented ? json
                                                                                : tsv;
  return {text.data(), std::strlen(text.data())};
}

PrinterPtr make_printer(const Column& column, const Options& options) {
  switch (column.type().kind()) {
    case TypeKind::nothing: return nothing_printer(options);
    case TypeKind::string:
    case TypeKind::fixed_string:
    case TypeKind::aggregate_function: return as_strings(bytes_printer(column), options);
    case TypeKind::enum8:
    case TypeKind::enum16: return as_strings(label_printer(column), options);
    case TypeKind::nullable: return nullable_printer(column, options);
    case TypeKind::low_cardinality:
      return dictionary_printer(column, [&](const Column& entries) { return make_printer(entries, options); });
    case TypeKind::variant:
    case TypeKind::dynamic: return variant_printer(column, options);
    case TypeKind::tuple: return tuple_printer(column, options);
    case TypeKind::qbit: return list_printer(column, options.in(Style::quoted));  // Even in CSV and JSON.
    case TypeKind::array:
    case TypeKind::map:
      if (options.style == Style::csv) return as_strings(list_printer(column, options), options);
      return list_printer(column, options);
    case TypeKind::json:
      if (options.is_json()) return object_printer(column, options);
      return as_strings(object_printer(column, options.in(Style::json)), options);
    default: return scalar_printer(column, options);
  }
}

std::string string_text(std::string_view bytes, const Options& options) {
  const PaddedString padded(bytes);
  PaddedView text = padded.view();
  auto source = printer_from([&text](TextStore&, std::size_t, std::size_t) { return Texts(&text, 1); });
  return std::string(as_strings(std::move(source), options)->next(1).front().view());
}

}  // namespace colwire::print
