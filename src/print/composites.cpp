#include <algorithm>

#include "print/families.hpp"
#include "print/joiner.hpp"
#include "types/kind_table.hpp"

namespace colwire::print {
namespace {

/// The text around and between the members of a list or tuple.
struct Punctuation {
  std::string open;
  std::string separator;
  std::string close;

  static Punctuation of(std::string_view brackets, bool line_each) {
    const std::string open(1, brackets[0]), close(1, brackets[1]);
    return line_each ? Punctuation{open + "\n\t", ",\n\t", "\n" + close} : Punctuation{open, ",", close};
  }
};

/// Prints a column whose values stand inside brackets.
PrinterPtr member_printer(const Column& column, const Options& options) {
  if (options.style == Style::json_indented) return indented(make_printer(column, options));
  return make_printer(column, options.in(options.is_json() ? Style::json : Style::quoted));
}

PrinterPtr joined(Joiner joiner) {
  return printer_from([joiner = std::move(joiner)](TextStore& store, std::size_t, std::size_t rows) mutable {
    joiner.load(rows);
    return store.write(rows, [&](std::size_t row, TextAppender& out) { joiner.append(row, out); });
  });
}

std::string_view colon(const Options& options) { return options.style == Style::json_indented ? ": " : ":"; }

PrinterPtr map_entry_printer(const Column& entries, const Options& options) {
  const Column& keys = entries.child(0);
  Joiner entry;
  entry.add("", options.is_json() ? as_strings(make_printer(keys, options.in(Style::plain)), options)
                                  : member_printer(keys, options));
  entry.add(colon(options), member_printer(entries.child(1), options));
  return joined(std::move(entry));
}

bool is_container(const Type& type) {
  if (type.kind() == TypeKind::nullable) return is_container(type.child(0));
  return type.kind() == TypeKind::array || type.kind() == TypeKind::map || type.kind() == TypeKind::tuple ||
         type.kind() == TypeKind::json;
}

/// Prints only the rows of a Nullable that are not NULL.
PrinterPtr present_printer(const Column& column, const Options& options) {
  std::vector<std::uint64_t> present;
  const std::span<const std::uint8_t> nulls = column.null_map();
  for (std::size_t row = 0; row < nulls.size(); ++row) {
    if (nulls[row] == 0) present.push_back(row);
  }
  return printer_from([column, values = make_printer(column.child(0).take(present), options),
                       null = null_text(options.style)](TextStore& store, std::size_t first, std::size_t rows) {
    const std::span<const std::uint8_t> is_null = column.null_map().subspan(first, rows);
    auto value = values->next(std::ranges::count(is_null, 0)).begin();
    const Texts texts = store.views(rows);
    for (std::size_t row = 0; row < rows; ++row) texts[row] = is_null[row] != 0 ? null : *value++;
    return texts;
  });
}

class VariantPrinter final : public Printer {
 public:
  VariantPrinter(const Column& column, const Options& options) : column_(column), null_(null_text(options.style)) {
    for (const Column& values : column.children()) {
      alternatives_.push_back({values.size() == 0 ? nullptr : make_printer(values, options)});
    }
    alternatives_.push_back({.printer = nullptr, .text = &null_, .step = 0});
  }

  Texts next(std::size_t rows) override {
    const std::size_t first = std::exchange(row_, row_ + rows);
    return column_.indexes().visit([&](auto all) { return gather(all.subspan(first, rows)); });
  }

 private:
  struct Alternative {
    PrinterPtr printer;
    const PaddedView* text = nullptr;
    std::size_t step = 1;
    std::size_t count = 0;
  };

  template <typename Index>
  Texts gather(std::span<const Index> indexes) {
    Alternative* const alternatives = alternatives_.data();
    const std::size_t null_index = alternatives_.size() - 1;
    const auto chosen = [&](std::size_t index) -> Alternative& { return alternatives[std::min(index, null_index)]; };

    // Most paths of a JSON column have one type in every row, or are absent from all.
    if (!indexes.empty() &&
        std::memcmp(indexes.data(), indexes.data() + 1, indexes.size_bytes() - sizeof(Index)) == 0) {
      if (const PrinterPtr& only = chosen(indexes[0]).printer) return only->next(indexes.size());
      const Texts nulls = store_.views(indexes.size());
      std::ranges::fill(nulls, null_);
      return nulls;
    }

    for (const Index index : indexes) ++chosen(index).count;
    for (Alternative& alternative : alternatives_) {
      const std::size_t count = std::exchange(alternative.count, 0);
      if (count != 0 && alternative.printer) alternative.text = alternative.printer->next(count).data();
    }
    const Texts texts = store_.views(indexes.size());
    for (std::size_t row = 0; row < indexes.size(); ++row) {
      Alternative& alternative = chosen(indexes[row]);
      texts[row] = *alternative.text;
      alternative.text += alternative.step;
    }
    return texts;
  }

  Column column_;
  PaddedView null_;
  std::vector<Alternative> alternatives_;  // And NULL, last.
  TextStore store_;
  std::size_t row_ = 0;
};

}  // namespace

PrinterPtr nullable_printer(const Column& column, const Options& options) {
  // What stands under a NULL may be no label of its Enum, here or further in.
  const Type& type = column.child(0).type();
  if (is_enum(type.kind()) || is_container(type)) return present_printer(column, options);

  return printer_from([column, values = make_printer(column.child(0), options), null = null_text(options.style)](
                          TextStore&, std::size_t first, std::size_t rows) {
    const std::uint8_t* is_null = column.null_map().data() + first;
    const Texts texts = values->next(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::array<const PaddedView*, 2> choices{&texts[row], &null};  // A branch here would often be missed.
      texts[row] = *choices[is_null[row] != 0 ? 1 : 0];
    }
    return texts;
  });
}

PrinterPtr dictionary_printer(const Column& column, PrinterPtr entry_printer) {
  const Texts entries = entry_printer->next(column.child(0).size());
  return printer_from(
      [column, entries, owner = std::move(entry_printer)](TextStore& store, std::size_t first, std::size_t rows) {
        const Texts texts = store.views(rows);
        column.indexes().visit([&](auto keys) {
          for (std::size_t row = 0; row < rows; ++row) texts[row] = entries[keys[first + row]];
        });
        return texts;
      });
}

PrinterPtr variant_printer(const Column& column, const Options& options) {
  return std::make_unique<VariantPrinter>(column, options);
}

PrinterPtr list_printer(const Column& column, const Options& options) {
  const Column& items = column.child(0);
  const bool is_map = column.type().kind() == TypeKind::map;
  const std::string_view brackets = is_map ? "{}" : "[]";
  const auto marks = Punctuation::of(brackets, options.style == Style::json_indented && is_container(items.type()));
  return printer_from(
      [column,
       queue = TextQueue(is_map ? map_entry_printer(items, options) : member_printer(items, options), items.size()),
       owned = std::array{PaddedString(marks.open), PaddedString(marks.separator), PaddedString(marks.close),
                          PaddedString(brackets)}](TextStore& store, std::size_t first, std::size_t rows) mutable {
        const std::uint64_t* offsets = column.offsets().data() + first;
        const PaddedView open = owned[0].view(), separator = owned[1].view();
        const PaddedView close = owned[2].view(), empty = owned[3].view();
        return store.write(rows, [&](std::size_t row, TextAppender& out) {
          const std::size_t count = offsets[row + 1] - offsets[row];
          for (std::size_t i = 0; i < count; ++i) {
            out.append(i == 0 ? open : separator);
            out.append(queue.pop());
          }
          out.append(count == 0 ? empty : close);
        });
      });
}

PrinterPtr tuple_printer(const Column& column, const Options& options) {
  const std::span<const std::string> names = column.type().child_names();
  const bool is_csv = options.style == Style::csv;
  const bool is_object = options.is_json() && !names.empty();
  const std::string_view brackets = is_object ? "{}" : options.is_json() ? "[]" : "()";
  const Punctuation marks = is_csv ? Punctuation{"", {options.csv_delimiter}, ""}
                                   : Punctuation::of(brackets, options.style == Style::json_indented);
  Joiner joiner;
  for (std::size_t i = 0; i < column.children().size(); ++i) {
    std::string before = i == 0 ? marks.open : marks.separator;
    if (is_object) before.append(string_text(names[i], options)).append(colon(options));
    joiner.add(before, is_csv ? make_printer(column.child(i), options) : member_printer(column.child(i), options));
  }
  const std::string unopened = column.children().empty() ? marks.open.substr(0, marks.open.find('\t')) : "";
  joiner.end_with(unopened + marks.close);
  return joined(std::move(joiner));
}

}  // namespace colwire::print
