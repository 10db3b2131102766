#include <algorithm>

#include "base/fail.hpp"
#include "columns/cell.hpp"
#include "print/families.hpp"
#include "simd/escape.hpp"

namespace colwire::print {
namespace {

PrinterPtr escaped(PrinterPtr source, simd::Escaping escaping) {
  return printer_from(
      [source = std::move(source), escaping, storage = Buffer()](TextStore&, std::size_t, std::size_t rows) mutable {
        const Texts texts = source->next(rows);
        simd::escape(texts, escaping, storage);
        return texts;
      });
}

/// The printer of what `rewrite(text, appender)` makes of each of the source's texts.
template <typename Rewrite>
PrinterPtr rewritten(PrinterPtr source, Rewrite rewrite) {
  return printer_from([source = std::move(source), rewrite](TextStore& store, std::size_t, std::size_t rows) {
    const Texts texts = source->next(rows);
    return store.write(rows, [&](std::size_t row, TextAppender& out) { rewrite(texts[row].view(), out); });
  });
}

bool starts_with_one_of(std::string_view text, std::string_view marks) {
  const std::size_t first = text.find_first_not_of(' ');
  return first != std::string_view::npos && marks.find(text[first]) != std::string_view::npos;
}

void defuse_csv(std::string_view text, TextAppender& out) {
  out.append(starts_with_one_of(text.substr(1), "=+-@\t\r\n") ? "\"'" : "\"");
  out.append(text.substr(1));
}

// A spreadsheet strips double quotes from a cell, and in TSVRaw a tab or line end inside the text starts a new one.
void defuse_tsv(std::string_view text, TextAppender& out) {
  while (!text.empty()) {
    const std::string_view cell = text.substr(0, std::min(text.find_first_of("\t\r\n"), text.size() - 1) + 1);
    if (starts_with_one_of(cell, "=+-@\"")) out.push('\'');
    out.append(cell);
    text.remove_prefix(cell.size());
  }
}

template <typename Value>
PrinterPtr labels_of(const Column& column) {
  return printer_from([column](TextStore& store, std::size_t first, std::size_t rows) {
    const Value* values = column.values<Value>().data() + first;
    const std::span<const EnumItem> items = column.type().enum_items();
    return store.write(rows, [&](std::size_t row, TextAppender& out) {
      const auto item = std::ranges::lower_bound(items, values[row], {}, &EnumItem::value);
      if (item == items.end() || item->value != values[row]) {
        fail(ErrorCode::corrupt, "expected a value of {}, found {}", excerpt(column.type().name()), +values[row]);
      }
      out.append(item->label);
    });
  });
}

}  // namespace

PrinterPtr bytes_printer(const Column& column) {
  return printer_from([column, all = cells_of(column)](TextStore& store, std::size_t first, std::size_t rows) {
    const Texts texts = store.views(rows);
    const Cells cells = all;  // A copy stays in registers.
    if (cells.width == 0) prefetch(cells.offsets + first + rows, rows * sizeof(*cells.offsets));
    for (std::size_t row = 0; row < rows; ++row) {
      const std::string_view text = cells[first + row];
      texts[row] = {text.data(), text.size()};
    }
    return texts;
  });
}

PrinterPtr label_printer(const Column& enums) {
  return enums.type().kind() == TypeKind::enum8 ? labels_of<std::int8_t>(enums) : labels_of<std::int16_t>(enums);
}

PrinterPtr as_strings(PrinterPtr texts, const Options& options) {
  switch (options.style) {
    case Style::escaped: texts = escaped(std::move(texts), simd::Escaping::tsv); [[fallthrough]];
    case Style::raw: return options.defuse_formulas ? rewritten(std::move(texts), defuse_tsv) : std::move(texts);
    case Style::plain: return texts;
    case Style::quoted: return escaped(std::move(texts), simd::Escaping::sql);
    case Style::csv:
      texts = escaped(std::move(texts), simd::Escaping::csv);
      return options.defuse_formulas ? rewritten(std::move(texts), defuse_csv) : std::move(texts);
    default: return escaped(std::move(texts), simd::Escaping::json);
  }
}

void append_indented(std::string_view text, std::size_t levels, TextAppender& out) {
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    out.append(text.substr(0, end + 1));
    text.remove_prefix(end + 1);
    if (!text.starts_with('\n')) out.move_to(std::fill_n(out.room(levels), levels, '\t'));
  }
  out.append(text);
}

PrinterPtr indented(PrinterPtr texts, std::size_t levels) {
  return rewritten(std::move(texts),
                   [levels](std::string_view text, TextAppender& out) { append_indented(text, levels, out); });
}

}  // namespace colwire::print
