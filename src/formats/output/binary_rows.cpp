#include "base/fail.hpp"
#include "columns/row_form.hpp"
#include "formats/output/row_sink.hpp"
#include "print/families.hpp"

// RowBinary and RawBLOB: the bytes of values, with nothing between them.

namespace colwire::formats {
namespace {

using print::PrinterPtr;
using print::Texts;
using print::TextStore;

PrinterPtr row_form_printer(const Column& column) {
  const Type& type = column.type();
  if (type.layout() == Layout::fixed && type.kind() != TypeKind::nothing) return print::bytes_printer(column);
  if (type.layout() == Layout::dictionary) return print::dictionary_printer(column, row_form_printer);
  if (type.kind() == TypeKind::string) {
    return print::printer_from(
        [strings = print::bytes_printer(column)](TextStore& store, std::size_t, std::size_t rows) {
          const Texts texts = strings->next(rows);
          return store.write(rows, [&](std::size_t row, TextAppender& out) {
            out.move_to(store_varuint(out.room(max_varuint_bytes), texts[row].size));
            out.append(texts[row]);
          });
        });
  }
  return print::printer_from([column, bytes = Buffer()](TextStore& store, std::size_t first, std::size_t rows) mutable {
    const Texts texts = store.views(rows);
    bytes.clear();
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t start = bytes.size();
      write_row_form(column, first + row, bytes);
      texts[row].size = bytes.size() - start;
    }
    lay_out(texts, bytes);
    return texts;
  });
}

/// A NULL has no bytes, and an array those of its items.
PrinterPtr blob_printer(const Column& column) {
  const Layout layout = column.type().layout();
  if (layout == Layout::fixed || layout == Layout::string) return print::bytes_printer(column);
  if (layout == Layout::dictionary) return print::dictionary_printer(column, blob_printer);
  if (layout == Layout::nullable) {
    return print::printer_from(
        [column, values = blob_printer(column.child(0))](TextStore&, std::size_t first, std::size_t rows) {
          const Texts texts = values->next(rows);
          for (std::size_t row = 0; row < rows; ++row) {
            if (column.null_map()[first + row] != 0) texts[row].size = 0;
          }
          return texts;
        });
  }
  if (column.type().kind() != TypeKind::array || column.child(0).type().width() == 0) {
    fail(ErrorCode::type_mismatch, "expected a type whose values are plain bytes for RawBLOB, found {}; try RowBinary",
         excerpt(column.type().name()));
  }
  return print::printer_from([column](TextStore& store, std::size_t first, std::size_t rows) {
    const Column& items = column.child(0);
    const std::size_t width = items.type().width();
    const std::uint64_t* offsets = column.offsets().data() + first;
    const Texts texts = store.views(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      texts[row] = {items.bytes().data() + offsets[row] * width, (offsets[row + 1] - offsets[row]) * width};
    }
    return texts;
  });
}

class BinaryRowsSink final : public RowSink {
 public:
  using RowSink::RowSink;

 private:
  void on_start() override {
    const Header header = options().format->header;
    if (header == Header::none || schema().empty()) return;
    Buffer bytes;
    bytes.append_varuint(schema().size());
    for (const Field& field : schema()) bytes.append_string(field.name);
    for (const Field& field : schema()) {
      if (header == Header::names_and_types) bytes.append_string(field.type.name());
    }
    put(bytes.view());
  }

  void on_rows(const Block& block) override { put_rows(block, shape_); }

  RowShape shape_{.before = RowShape::separated(schema().size(), "", ""),
                  .end = "",
                  .printer = options().format->family == Family::raw_blob ? blob_printer : row_form_printer};
};

}  // namespace

Writer create_binary_rows(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  return {schema, std::make_unique<BinaryRowsSink>(std::move(sink), schema, std::move(options))};
}

}  // namespace colwire::formats
