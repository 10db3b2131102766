#include <algorithm>
#include <unordered_map>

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

std::string_view colon(const Options& options) { return options.style == Style::json_indented ? ": " : ":"; }

PrinterPtr map_entry_printer(const Column& entries, const Options& options) {
  const Column& keys = entries.child(0);
  Joiner entry;
  entry.add("", options.is_json() ? as_strings(make_printer(keys, options.in(Style::plain)), options)
                                  : member_printer(keys, options));
  entry.add(colon(options), member_printer(entries.child(1), options));
  entry.end_with("");
  return std::move(entry).into_printer();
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
                       null = null_text(options)](TextStore& store, std::size_t first, std::size_t rows) {
    const std::span<const std::uint8_t> is_null = column.null_map().subspan(first, rows);
    auto value = values->next(std::ranges::count(is_null, 0)).begin();
    const Texts texts = store.views(rows);
    for (std::size_t row = 0; row < rows; ++row) texts[row] = is_null[row] != 0 ? null : *value++;
    return texts;
  });
}

template <typename Key>
Texts look_up(Texts entries, std::span<Key> keys, TextStore& store) {
  const Texts texts = store.views(keys.size());
  std::ranges::transform(keys, texts.begin(), [entries](Key key) { return entries[key]; });
  return texts;
}

/// Prints only the entries of a dictionary that some row has.
PrinterPtr used_entries_printer(const Column& column, const PrinterMaker& make) {
  std::vector<std::uint64_t> keys, used;
  column.indexes().visit([&](auto all) { keys.assign(all.begin(), all.end()); });
  std::unordered_map<std::uint64_t, std::uint64_t> places(keys.size());
  for (std::uint64_t& key : keys) {
    const auto [place, is_new] = places.try_emplace(key, used.size());
    if (is_new) used.push_back(key);
    key = place->second;
  }
  PrinterPtr printer = make(column.child(0).take(used));
  const Texts entries = printer->next(used.size());
  return printer_from([keys = std::move(keys), entries, owner = std::move(printer)](TextStore& store, std::size_t first,
                                                                                    std::size_t rows) {
    return look_up(entries, std::span(keys).subspan(first, rows), store);
  });
}

/// Goes through the items rather than the rows, since a loop over each row's few items would end in a missed branch.
class ListPrinter final : public Printer {
 public:
  ListPrinter(Column column, PrinterPtr items, const Punctuation& marks, std::string_view empty)
      : column_(std::move(column)),
        items_(std::move(items)),
        open_(marks.open),
        separator_(marks.separator),
        close_and_open_(marks.close + marks.open),
        empty_(empty) {}

  Texts next(std::size_t rows) override {
    const std::uint64_t* offsets = column_.offsets().data() + std::exchange(row_, row_ + rows);
    const Texts texts = store_.views(rows);
    bytes_.clear();
    bytes_.append(open_);

    // For the places before, between and after the items of a batch: whether a row ends there, and the bytes so far.
    std::array<std::uint8_t, batch_rows + 1> ends_row;
    std::array<std::size_t, batch_rows + 1> ends;
    for (std::size_t row = 0, first = offsets[0]; row < rows;) {
      const std::size_t count = std::min(batch_rows, offsets[rows] - first);
      std::fill_n(ends_row.begin(), count + 1, 0);
      std::size_t end_row = row;
      for (; end_row < rows && offsets[end_row + 1] - first <= count; ++end_row)
        ends_row[offsets[end_row + 1] - first] = 1;
      ends[0] = bytes_.size();
      append_items(count, ends_row.data() + 1, ends.data() + 1);
      for (; row < end_row; ++row) texts[row].size = ends[offsets[row + 1] - first];
      first += count;
    }
    cut(texts);
    return texts;
  }

 private:
  /// @pre Each text's size is how many bytes there were once it was closed and the next one opened.
  void cut(Texts texts) const {
    const char* const bytes = bytes_.data();
    const PaddedView empty = empty_.view();
    const std::size_t open_size = open_.size();
    std::size_t start = 0;
    for (PaddedView& text : texts) {
      const std::size_t size = text.size - open_size - start;
      const std::array<const char*, 2> data{bytes + start, empty.data};
      text = {data[size == 0 ? 1 : 0], std::max(size, empty.size)};
      start += size;
    }
  }

  /// Follows each item with a separator, or closes its list and opens the next. Notes the buffer's size after that.
  void append_items(std::size_t count, const std::uint8_t* ends_row, std::size_t* ends) {
    const std::array marks{separator_.view(), close_and_open_.view()};
    const Texts items = items_->next(count);
    TextAppender out(bytes_);
    for (std::size_t i = 0; i < count; ++i) {
      out.append(items[i]);
      const PaddedView mark = marks[ends_row[i]];
      char* at = out.room(longest_mark);
      std::memcpy(at, mark.data, longest_mark);
      out.move_to(at + mark.size);
      ends[i] = out.size();
    }
    out.commit();
  }

  static constexpr std::size_t longest_mark = 8;

  Column column_;
  PrinterPtr items_;
  std::string open_;
  PaddedString separator_;
  PaddedString close_and_open_;
  PaddedString empty_;
  TextStore store_;
  Buffer bytes_;
  std::size_t row_ = 0;
};

class VariantPrinter final : public Printer {
 public:
  VariantPrinter(const Column& column, const Options& options)
      : column_(column), indexes_(column.indexes()), null_(null_text(options)) {
    for (const Column& values : column.children()) {
      alternatives_.push_back({values.size() == 0 ? nullptr : make_printer(values, options)});
    }
    alternatives_.push_back({.printer = nullptr, .text = &null_, .step = 0});
  }

  Texts next(std::size_t rows) override {
    const std::size_t first = std::exchange(row_, row_ + rows);
    return indexes_.visit([&](auto all) { return gather(all.subspan(first, rows)); });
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
  Indexes indexes_;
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

  return printer_from([column, values = make_printer(column.child(0), options), null = null_text(options)](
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

PrinterPtr dictionary_printer(const Column& column, const PrinterMaker& make) {
  // A slice has the dictionary of its whole block, and is not to pay for all of it.
  constexpr std::size_t most_entries_per_row = 8;
  if (column.child(0).size() / most_entries_per_row > column.size()) {
    return used_entries_printer(column, make);
  }
  PrinterPtr printer = make(column.child(0));
  const Texts entries = printer->next(column.child(0).size());
  return printer_from(
      [column, entries, owner = std::move(printer)](TextStore& store, std::size_t first, std::size_t rows) {
        return column.indexes().visit([&](auto keys) { return look_up(entries, keys.subspan(first, rows), store); });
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
  return std::make_unique<ListPrinter>(
      column, is_map ? map_entry_printer(items, options) : member_printer(items, options), marks, brackets);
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
  return std::move(joiner).into_printer();
}

}  // namespace colwire::print
