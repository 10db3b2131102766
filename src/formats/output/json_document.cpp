#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/scalar_text.hpp"
#include "formats/output/row_sink.hpp"
#include "framing/json.hpp"

// JSON and JSONCompact: one document, with the schema before the rows and statistics after them. Unlike the other
// formats, these replace invalid UTF-8.

namespace colwire::formats {
namespace {

using print::Style;

bool is_ascii(std::string_view text) {
  char all = 0;
  for (const char c : text) all |= c;
  return (all & 0x80) == 0;
}

print::PrinterPtr as_valid_utf8(print::PrinterPtr source) {
  return print::printer_from([source = std::move(source)](print::TextStore& store, std::size_t, std::size_t rows) {
    const print::Texts texts = source->next(rows);
    if (std::ranges::all_of(texts, is_ascii, &PaddedView::view)) return texts;
    return store.write(
        rows, [&](std::size_t row, TextAppender& out) { out.append(framing::to_valid_utf8(texts[row].view())); });
  });
}

class JsonDocumentSink final : public RowSink {
 public:
  using RowSink::RowSink;

 private:
  std::string quoted(std::string_view text) const {
    return framing::to_valid_utf8(print::string_text(text, print_options(Style::json)));
  }

  /// A row as an array, or as an object whose braces stand `depth` tabs in. `lead` comes before either.
  RowShape shape(const std::string& lead, std::size_t depth, Style style) const {
    const print::Options values = print_options(is_compact_ ? Style::json : style);
    const auto printer = [values, depth](const Column& column) {
      print::PrinterPtr texts = as_valid_utf8(print::make_printer(column, values));
      const bool has_lines = values.style == Style::json_indented && column.type().width() == 0;
      return has_lines ? print::indented(std::move(texts), depth + 1) : std::move(texts);
    };
    if (is_compact_) return {RowShape::separated(schema().size(), lead + "[", ", "), "]", printer, ",\n"};

    const std::string new_line = '\n' + std::string(depth, '\t');
    RowShape row{RowShape::separated(schema().size(), lead + "{", ","), new_line + "}", printer, ",\n"};
    for (std::size_t i = 0; i < schema().size(); ++i)
      row.before[i] += new_line + '\t' + quoted(schema()[i].name) + ": ";
    return row;
  }

  void put_named_row(std::string_view name, std::size_t depth, const Block& block, std::size_t row) {
    const std::string tabs(depth, '\t');
    const std::string lead = fmt::format("{}\"{}\":{}", tabs, name, is_compact_ ? " " : '\n' + tabs);
    put_rows(block.slice(row, 1), shape(lead, depth, Style::json));
  }

  void on_start() override {
    put("{\n\t\"meta\":\n\t[\n");
    for (const Field& field : schema()) {
      put(fmt::format("\t\t{{\n\t\t\t\"name\": {},\n\t\t\t\"type\": {}\n\t\t}}{}\n", quoted(field.name),
                      quoted(field.type.name()), &field == &schema().fields().back() ? "" : ","));
    }
    put("\t],\n\n\t\"data\":\n\t[\n");
  }

  void on_rows(const Block& block) override {
    if (rows_written() != 0) put(row_shape_.between_rows);
    put_rows(block, row_shape_);
  }

  void on_rows_end() override { put("\n\t]"); }

  void on_totals(const Block& totals) override {
    enter(Part::totals);
    put(",\n\n");
    put_named_row("totals", 1, totals, 0);
  }

  void on_extremes(const Block& extremes) override {
    enter(Part::extremes);
    put(",\n\n\t\"extremes\":\n\t{\n");
    put_named_row("min", 2, extremes, 0);
    put(",\n");
    put_named_row("max", 2, extremes, extremes.rows() - 1);
    put("\n\t}");
  }

  void on_end() override {
    const Statistics statistics =
        options().statistics ? options().statistics() : Statistics{Clock::now() - started_, rows_written()};
    enter(Part::data);
    const auto put_count = [this](std::string_view name, std::optional<std::uint64_t> count) {
      if (count) put(fmt::format(",\n\n\t\"{}\": {}", name, *count));
    };
    put_count("rows", rows_written());
    put_count("rows_before_limit_at_least", statistics.rows_before_limit);
    put_count("rows_before_aggregation", statistics.rows_before_aggregation);

    std::array<char, max_scalar_text> elapsed{};
    write_float(elapsed.data(), std::chrono::duration<double>(statistics.elapsed).count());
    put(fmt::format(",\n\n\t\"statistics\":\n\t{{\n\t\t\"elapsed\": {},\n\t\t\"rows_read\": {},\n", elapsed.data(),
                    statistics.rows_read));
    put(fmt::format("\t\t\"bytes_read\": {}\n\t}}\n}}\n", statistics.bytes_read));
  }

  using Clock = std::chrono::steady_clock;

  Clock::time_point started_ = Clock::now();
  bool is_compact_ = options().format->family == Family::json_compact;
  RowShape row_shape_ = shape("\t\t", 2, Style::json_indented);
};

}  // namespace

Writer create_json_document(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  return {schema, std::make_unique<JsonDocumentSink>(std::move(sink), schema, std::move(options))};
}

}  // namespace colwire::formats
