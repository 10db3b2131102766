#pragma once

#include "print/printer.hpp"

// The printers that `make_printer` chooses among, and the parts that they share.

namespace colwire::print {

/// Numbers, times and addresses: all whose text never needs escaping.
PrinterPtr scalar_printer(const Column& column, const Options& options);

/// The bytes of each row in the fixed or string layout, as they are.
PrinterPtr bytes_printer(const Column& column);
PrinterPtr label_printer(const Column& enums);

/// Escapes and quotes `texts` as the style does strings.
PrinterPtr as_strings(PrinterPtr texts, const Options& options);
void append_indented(std::string_view text, std::size_t levels, TextAppender& out);

PrinterPtr nullable_printer(const Column& column, const Options& options);
PrinterPtr dictionary_printer(const Column& column, const PrinterMaker& make);
PrinterPtr variant_printer(const Column& column, const Options& options);

/// Arrays, maps and QBit.
PrinterPtr list_printer(const Column& column, const Options& options);
PrinterPtr tuple_printer(const Column& column, const Options& options);

/// @pre `options.is_json()`.
PrinterPtr object_printer(const Column& column, const Options& options);

/// Batches take turns among many columns, which is more streams than the CPU follows by itself. So each printer asks
/// for the input of its next batch. The bytes need not exist.
inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t cache_line = 64, most = 32 << 10;
  for (std::size_t at = 0; at < std::min(bytes, most); at += cache_line) {
    __builtin_prefetch(static_cast<const char*>(start) + at, 0, 2);
  }
}

/// Hands out a printer's texts one by one, so that a row may hold any number of them.
class TextQueue {
 public:
  TextQueue(PrinterPtr printer, std::size_t rows) : printer_(std::move(printer)), unprinted_(rows) {}

  /// Valid until `front` is called after a `pop`. @pre There is one.
  PaddedView front() {
    if (at_ == end_) [[unlikely]] {
      const Texts texts = printer_->next(std::min(unprinted_, batch_rows));
      unprinted_ -= texts.size();
      at_ = texts.data();
      end_ = at_ + texts.size();
    }
    return *at_;
  }

  PaddedView pop() {
    const PaddedView text = front();
    ++at_;
    return text;
  }

 private:
  PrinterPtr printer_;
  std::size_t unprinted_;
  const PaddedView* at_ = nullptr;
  const PaddedView* end_ = nullptr;
};

}  // namespace colwire::print
