#include <fmt/core.h>

#include <algorithm>

#include "formats/output/row_sink.hpp"
#include "formats/output/terminal_text.hpp"
#include "print/families.hpp"
#include "types/kind_table.hpp"

// Pretty and Vertical: rows for people to read.

namespace colwire::formats {
namespace {

using Row = std::span<const PaddedView>;

/// No column is padded beyond this. A longer value is shown whole, and pushes only its own line out.
constexpr std::size_t widest_column = 120;

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

bool is_number(const Type& type) {
  const TypeKind kind = type.kind();
  if (kind == TypeKind::nullable || kind == TypeKind::low_cardinality) return is_number(type.child(0));
  return is_integer(kind) || is_float(kind) || kind == TypeKind::decimal || kind == TypeKind::interval;
}

/// Values as a terminal may show them, row after row.
struct Cells {
  struct Cell {
    std::size_t size;
    std::size_t width;

    std::size_t gap(std::size_t column_width) const { return column_width - std::min(width, column_width); }
  };

  void add(PaddedView value) {
    TextAppender out(text);
    const std::size_t start = out.size();
    const std::size_t width = append_for_terminal(value, out);
    cells.push_back({out.size() - start, width});
    out.commit();
  }

  Buffer text;
  std::vector<Cell> cells;
};

/// The pieces of one line of a table.
struct Rule {
  Rule(std::string_view first, std::string_view fill, std::string_view between, std::string_view last)
      : open(first), separator(between), close(last), fills(repeated(fill, widest_column)), fill_size(fill.size()) {}

  PaddedView padding(std::size_t width) const { return {fills.view().data, width * fill_size}; }

  PaddedString open, separator, close, fills;
  std::size_t fill_size;
};

class TerminalSink : public RowSink {
 public:
  TerminalSink(std::unique_ptr<Sink> sink, const Schema& columns, OutputOptions settings)
      : RowSink(std::move(sink), columns, std::move(settings)) {
    for (const Field& field : columns) names_.add(PaddedString(field.name).view());
  }

 protected:
  const Cells& names() const { return names_; }

  template <typename Take>
  void for_each_row(const Block& block, Take take) {
    const auto plain = [this](const Column& column) {
      return make_printer(column, print_options(print::Style::plain));
    };
    std::vector<print::TextQueue> columns;
    columns.reserve(schema().size());
    for (std::size_t i = 0; i < schema().size(); ++i)
      columns.emplace_back(named_printer(block, i, plain), block.rows());
    std::vector<PaddedView> row(columns.size());
    for (std::size_t left = block.rows(); left > 0; --left) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] = columns[i].pop();
        __builtin_prefetch(row[i].data);  // With many columns, it has left the cache.
      }
      take(Row(row));
    }
  }

  /// Puts what `write(appender)` appends.
  template <typename Write>
  void put_text(Write write) {
    text_.clear();
    TextAppender out(text_);
    write(out);
    out.commit();
    put(text_.view());
  }

 private:
  Cells names_;
  Buffer text_;
};

/// Rows are held back a page at a time, to be measured. A page that needs wider columns starts a new table.
class PrettySink final : public TerminalSink {
 public:
  using TerminalSink::TerminalSink;

 private:
  static constexpr std::size_t page_rows = 1000;
  static constexpr std::size_t page_bytes = std::size_t{4} << 20;
  static constexpr std::size_t bytes_per_cell = 40;  // Counted beside its text, so that empty cells fill a page too.

  void on_start() override {
    for (const Field& field : schema()) to_the_right_.push_back(is_number(field.type) ? 1 : 0);
  }

  void on_rows(const Block& block) override {
    for_each_row(block, [this](Row row) {
      for (const PaddedView value : row) held_.add(value);
      if (++held_rows_ == page_rows || held_.text.size() + held_.cells.size() * bytes_per_cell >= page_bytes)
        put_page();
    });
  }

  void on_rows_end() override {
    if (schema().empty()) return;
    put_page();
    close_table();
  }

  void on_totals(const Block& totals) override { put_summary(Part::totals, "\nTotals:\n", totals); }
  void on_extremes(const Block& extremes) override { put_summary(Part::extremes, "\nExtremes:\n", extremes); }

  void put_summary(Part part, std::string_view title, const Block& block) {
    enter(part);
    put(title);
    on_rows(block);
    on_rows_end();
  }

  void put_page() {
    std::vector<std::size_t> needed = widths_;
    const auto fit = [&needed](const Cells& rows) {
      for (auto cell = rows.cells.begin(); cell != rows.cells.end();) {
        for (std::size_t& width : needed) width = std::clamp((cell++)->width, width, widest_column);
      }
    };
    fit(names());
    fit(held_);
    if (is_open_ && needed != widths_) close_table();
    widths_ = std::move(needed);
    if (!std::exchange(is_open_, true)) put_lines(names(), 1, {"┌─", "─", "─┬─", "─┐\n"});
    put_lines(held_, std::exchange(held_rows_, 0), {"│ ", " ", " │ ", " │\n"});
    held_.text.clear();
    held_.cells.clear();
  }

  void close_table() {
    put_lines({{}, std::vector<Cells::Cell>(widths_.size())}, 1, {"└─", "─", "─┴─", "─┘\n"});
    is_open_ = false;
  }

  void put_lines(const Cells& rows, std::size_t count, const Rule& rule) {
    const char* text = rows.text.data();
    for (const Cells::Cell* cell = rows.cells.data(); count > 0; --count) {
      put_text([&](TextAppender& out) {
        for (std::size_t i = 0; i < widths_.size(); ++i, text += (cell++)->size) {
          const PaddedView value{text, cell->size}, padding = rule.padding(cell->gap(widths_[i]));
          out.append((i == 0 ? rule.open : rule.separator).view());
          out.append(to_the_right_[i] != 0 ? padding : value);
          out.append(to_the_right_[i] != 0 ? value : padding);
        }
        out.append(rule.close.view());
      });
    }
  }

  std::vector<std::uint8_t> to_the_right_;
  std::vector<std::size_t> widths_ = std::vector<std::size_t>(schema().size());
  Cells held_;
  std::size_t held_rows_ = 0;
  bool is_open_ = false;
};

class VerticalSink final : public TerminalSink {
 public:
  using TerminalSink::TerminalSink;

 private:
  void on_start() override {
    std::size_t width = 0;
    for (const Cells::Cell& name : names().cells) width = std::clamp(name.width, width, widest_column);
    const char* text = names().text.data();
    for (const Cells::Cell& name : names().cells) {
      labels_.emplace_back(std::string(text, name.size) + ": " + repeated(" ", name.gap(width)));
      text += name.size;
    }
  }

  void on_rows(const Block& block) override {
    for_each_row(block, [this](Row row) { put_record(fmt::format("Row {}:", records_ + 1), row); });
  }

  void on_totals(const Block& totals) override {
    enter(Part::totals);
    for_each_row(totals, [this](Row row) { put_record("Totals:", row); });
  }

  void on_extremes(const Block& extremes) override {
    enter(Part::extremes);
    std::string_view title = "Min:";
    for_each_row(extremes, [&](Row row) { put_record(std::exchange(title, "Max:"), row); });
  }

  void put_record(std::string_view title, Row row) {
    put_text([&](TextAppender& out) {
      if (records_++ != 0) out.push('\n');
      out.append(title);
      out.push('\n');
      for (std::size_t i = 0; i < title.size(); ++i) out.append("─");
      out.push('\n');
      for (std::size_t i = 0; i < row.size(); ++i) {
        out.append(labels_[i].view());
        append_for_terminal(row[i], out);
        out.push('\n');
      }
    });
  }

  std::vector<PaddedString> labels_;
  std::uint64_t records_ = 0;
};

}  // namespace

Writer create_pretty(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  return {schema, std::make_unique<PrettySink>(std::move(sink), schema, std::move(options))};
}

Writer create_vertical(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  return {schema, std::make_unique<VerticalSink>(std::move(sink), schema, std::move(options))};
}

}  // namespace colwire::formats
