#include "formats/output/row_sink.hpp"

// The formats whose rows are values with fixed text between them, under an optional header of the same shape.

namespace colwire::formats {
namespace {

using print::Style;

struct Syntax {
  Style style;
  std::string open;
  std::string separator;
  std::string end;
};

Syntax syntax_of(const OutputOptions& options) {
  const std::string line_end = options.crlf ? "\r\n" : "\n";
  switch (options.format->family) {
    case Family::tsv_raw: return {Style::raw, "", "\t", line_end};
    case Family::csv: return {Style::csv, "", {options.csv_delimiter}, line_end};
    case Family::json_each_row: return {Style::json, "{", ",", "}\n"};
    case Family::json_compact_each_row: return {Style::json, "[", ", ", "]\n"};
    case Family::values: return {Style::quoted, "(", ",", ")"};
    default: return {Style::escaped, "", "\t", line_end};
  }
}

/// CSV gives each element of a tuple a field, and so a heading, of its own.
void add_csv_fields(const Field& field, std::vector<Field>& fields) {
  const Type& type = field.type.kind() == TypeKind::nullable ? field.type.child(0) : field.type;
  if (type.kind() != TypeKind::tuple || type.children().empty()) return fields.push_back(field);
  for (std::size_t i = 0; i < type.children().size(); ++i) {
    const std::string element = type.child_names().empty() ? std::to_string(i + 1) : type.child_names()[i];
    add_csv_fields({field.name + '.' + element, type.child(i)}, fields);
  }
}

class LinesSink final : public RowSink {
 public:
  using RowSink::RowSink;

 private:
  void on_start() override {
    const print::Options style = print_options(syntax_.style);
    shape_ = {.before = RowShape::separated(schema().size(), syntax_.open, syntax_.separator),
              .end = syntax_.end,
              .printer = [style](const Column& column) { return print::make_printer(column, style); },
              .between_rows = family_ == Family::values ? "," : ""};
    for (std::size_t i = 0; family_ == Family::json_each_row && i < schema().size(); ++i) {
      shape_.before[i] += print::string_text(schema()[i].name, style) + ':';
    }

    std::vector<Field> fields;
    for (const Field& field : schema())
      family_ == Family::csv ? add_csv_fields(field, fields) : fields.push_back(field);
    const auto put_header = [&](auto text_of) {
      for (const Field& field : fields) {
        put(&field == &fields.front() ? syntax_.open : syntax_.separator);
        put(print::string_text(text_of(field), style));
      }
      if (!fields.empty()) put(syntax_.end);
    };
    const Header header = options().format->header;
    if (header != Header::none) put_header([](const Field& field) { return field.name; });
    if (header == Header::names_and_types) put_header([](const Field& field) { return field.type.name(); });
  }

  void on_rows(const Block& block) override {
    if (family_ == Family::null) return;
    if (rows_written() != 0) put(shape_.between_rows);
    put_rows(block, shape_);
  }

  void on_totals(const Block& totals) override { put_summary(Part::totals, totals); }
  void on_extremes(const Block& extremes) override { put_summary(Part::extremes, extremes); }

  void put_summary(Part part, const Block& block) {
    const bool is_table = family_ == Family::tsv || family_ == Family::tsv_raw || family_ == Family::csv;
    if (!is_table && !(family_ == Family::json_compact_each_row && options().on_part)) return;
    enter(part);
    if (is_table || part == Part::totals) put("\n");
    put_rows(block, shape_);
  }

  Family family_ = options().format->family;
  Syntax syntax_ = syntax_of(options());
  RowShape shape_;
};

}  // namespace

Writer create_lines(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  return {schema, std::make_unique<LinesSink>(std::move(sink), schema, std::move(options))};
}

}  // namespace colwire::formats
