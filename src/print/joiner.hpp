#pragma once

#include <string_view>
#include <vector>

#include "print/printer.hpp"

namespace colwire::print {

/// Puts the texts of several columns side by side, with fixed text around them: a tuple, or a row of a format.
class Joiner {
 public:
  void add(std::string_view before, PrinterPtr column) {
    owned_.push_back({PaddedString(before), std::move(column)});
    parts_.push_back({owned_.back().before.view(), nullptr});
  }

  void end_with(std::string_view text) { end_ = PaddedString(text); }

  /// Prints the next rows of each column.
  void load(std::size_t rows) {
    for (std::size_t i = 0; i < parts_.size(); ++i) parts_[i].texts = owned_[i].column->next(rows).data();
  }

  /// `row` counts from the start of the last `load`.
  [[gnu::always_inline]] void append(std::size_t row, TextAppender& out) const {
    for (const Part& part : parts_) {
      out.append(part.before);
      out.append(part.texts[row]);
    }
    out.append(end_.view());
  }

 private:
  struct Owned {
    PaddedString before;
    PrinterPtr column;
  };
  struct Part {
    PaddedView before;
    const PaddedView* texts;
  };

  std::vector<Owned> owned_;
  std::vector<Part> parts_;
  PaddedString end_;
};

}  // namespace colwire::print
