#include <fmt/core.h>

#include <algorithm>

#include "formats/output/row_sink.hpp"
#include "formats/output/terminal_text.hpp"
#include "print/families.hpp"
#include "types/kind_table.hpp"

// Pretty and Vertical: rows for people to read.

namespace colwire::formats {
namespace {

using Row = std::vector<TerminalText>;

/// No column is padded beyond this. A longer value is shown whole, and pushes only its own line out.
constexpr std::size_t widest_column = 120;

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

std::size_t gap(const TerminalText& cell, std::size_t width) { return width - std::min(cell.width, width); }

bool is_number(const Type& type) {
  const TypeKind kind = type.kind();
  if (kind == TypeKind::nullable || kind == TypeKind::low_cardinality) return is_number(type.child(0));
  return is_integer(kind) || is_float(kind) || kind == TypeKind::decimal || kind == TypeKind::interval;
}

class TerminalSink : public RowSink {
 public:
  TerminalSink(std::unique_ptr<Sink> sink, const Schema& columns, OutputOptions settings)
      : RowSink(std::move(sink), columns, std::move(settings)) {
    for (const Field& field : columns) names_.push_back(TerminalText::of(field.name));
  }

 protected:
  const Row& names() const { return names_; }

  void for_each_row(const Block& block, const std::function<void(Row)>& take) {
    const auto plain = [this](const Column& column) {
      return make_printer(column, print_options(print::Style::plain));
    };
    std::vector<print::TextQueue> columns;
    columns.reserve(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) columns.emplace_back(named_printer(block, i, plain), block.rows());
    for (std::size_t left = block.rows(); left > 0; --left) {
      Row row;
      row.reserve(columns.size());
      for (print::TextQueue& column : columns) row.push_back(TerminalText::of(column.pop().view()));
      take(std::move(row));
    }
  }

 private:
  Row names_;
};

/// Rows are held back a page at a time, to be measured. A page that needs wider columns starts a new table.
class PrettySink final : public TerminalSink {
 public:
  using TerminalSink::TerminalSink;

 private:
  static constexpr std::size_t page_rows = 1000;
  static constexpr std::size_t page_bytes = std::size_t{4} << 20;

  void on_rows(const Block& block) override {
    for_each_row(block, [this](Row row) {
      for (const TerminalText& cell : row) held_bytes_ += sizeof(cell) + cell.text.size();
      held_.push_back(std::move(row));
      if (held_.size() == page_rows || held_bytes_ >= page_bytes) put_page();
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
    const auto fit = [&needed](const Row& row) {
      for (std::size_t i = 0; i < row.size(); ++i) needed[i] = std::clamp(row[i].width, needed[i], widest_column);
    };
    fit(names());
    std::ranges::for_each(held_, fit);
    if (is_open_ && needed != widths_) close_table();
    widths_ = std::move(needed);
    if (!std::exchange(is_open_, true)) put_line(names(), "┌─", "─", "─┬─", "─┐\n");
    for (const Row& row : held_) put_line(row, "│ ", " ", " │ ", " │\n");
    held_.clear();
    held_bytes_ = 0;
  }

  void close_table() {
    put_line(Row(widths_.size()), "└─", "─", "─┴─", "─┘\n");
    is_open_ = false;
  }

  void put_line(const Row& cells, std::string_view open, std::string_view fill, std::string_view separator,
                std::string_view close) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding = repeated(fill, gap(cells[i], widths_[i]));
      const bool to_the_right = is_number(schema()[i].type);
      put(i == 0 ? open : separator);
      put(to_the_right ? padding : cells[i].text);
      put(to_the_right ? cells[i].text : padding);
    }
    put(close);
  }

  std::vector<std::size_t> widths_ = std::vector<std::size_t>(schema().size());
  std::vector<Row> held_;
  std::size_t held_bytes_ = 0;
  bool is_open_ = false;
};

class VerticalSink final : public TerminalSink {
 public:
  using TerminalSink::TerminalSink;

 private:
  void on_start() override {
    for (const TerminalText& name : names()) name_width_ = std::clamp(name.width, name_width_, widest_column);
  }

  void on_rows(const Block& block) override {
    for_each_row(block, [this](const Row& row) { put_record(fmt::format("Row {}:", records_ + 1), row); });
  }

  void on_totals(const Block& totals) override {
    enter(Part::totals);
    for_each_row(totals, [this](const Row& row) { put_record("Totals:", row); });
  }

  void on_extremes(const Block& extremes) override {
    enter(Part::extremes);
    std::string_view title = "Min:";
    for_each_row(extremes, [&](const Row& row) { put_record(std::exchange(title, "Max:"), row); });
  }

  void put_record(std::string_view title, const Row& row) {
    put(fmt::format("{}{}\n{}\n", records_++ == 0 ? "" : "\n", title, repeated("─", title.size())));
    for (std::size_t i = 0; i < row.size(); ++i) {
      put(fmt::format("{}: {}{}\n", names()[i].text, repeated(" ", gap(names()[i], name_width_)), row[i].text));
    }
  }

  std::size_t name_width_ = 0;
  std::uint64_t records_ = 0;
};

}  // namespace

std::unique_ptr<BlockSink> pretty_sink(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  return std::make_unique<PrettySink>(std::move(sink), schema, std::move(options));
}

std::unique_ptr<BlockSink> vertical_sink(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  return std::make_unique<VerticalSink>(std::move(sink), schema, std::move(options));
}

}  // namespace colwire::formats
