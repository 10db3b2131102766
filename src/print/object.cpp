#include <algorithm>

#include "print/families.hpp"

// A JSON column holds flat, dotted paths. A row is printed in the order of their bytes, and between two paths the
// objects that they do not share are closed and opened. Escaping neither adds nor hides a dot.

namespace colwire::print {
namespace {

/// How many enclosing objects two paths have in common.
std::size_t shared_depth(std::string_view a, std::string_view b) {
  return std::count(a.begin(), std::ranges::mismatch(a, b).in1, '.');
}

/// Writes one object from its members, which come in order.
class ObjectWriter {
 public:
  explicit ObjectWriter(bool is_indented) : is_indented_(is_indented) {}

  void open(TextAppender& out) {
    out.push('{');
    depth_ = 0;
    is_empty_ = true;
  }

  /// `key` is the whole path as a JSON string.
  void member(std::string_view key, PaddedView value, TextAppender& out) {
    key = key.substr(1, key.size() - 2);
    close_to(is_empty_ ? 0 : shared_depth(previous_, key), out);
    if (!std::exchange(is_empty_, false)) out.push(',');
    previous_.assign(key);
    for (std::size_t level = 0; level < depth_; ++level) key.remove_prefix(key.find('.') + 1);
    for (;; ++depth_) {
      const std::size_t dot = key.find('.');
      new_line(depth_ + 1, out);
      out.push('"');
      out.append(key.substr(0, dot));
      out.append(is_indented_ ? "\": " : "\":");
      if (dot == std::string_view::npos) break;
      out.push('{');
      key.remove_prefix(dot + 1);
    }
    is_indented_ ? append_indented(value.view(), depth_ + 1, out) : out.append(value);
  }

  void close(TextAppender& out) {
    close_to(0, out);
    if (is_empty_) new_line(0, out);
    new_line(0, out);
    out.push('}');
  }

 private:
  void new_line(std::size_t tabs, TextAppender& out) const {
    if (is_indented_) out.move_to(std::fill_n(store(out.room(tabs + 1), '\n'), tabs, '\t'));
  }

  void close_to(std::size_t depth, TextAppender& out) {
    for (; depth_ > depth; --depth_) {
      new_line(depth_, out);
      out.push('}');
    }
  }

  bool is_indented_;
  bool is_empty_ = true;
  std::size_t depth_ = 0;
  std::string previous_;
};

/// A path that has a column of its own.
struct Path {
  std::string_view name;
  PrinterPtr printer;
  const char* absent;  // The address of the text of a row that lacks the path; null for a typed one.
  std::string key{};   // As a JSON string.

  std::size_t depth_shared_with_previous = 0;
  PaddedString opening{};                   // `"a":{"b":` for a.b,
  std::vector<std::size_t> level_starts{};  // and where each of its keys starts.
  const PaddedView* texts = nullptr;
};

class ObjectPrinter final : public Printer {
 public:
  ObjectPrinter(const Column& column, const Options& options)
      : column_(column),
        null_(null_text(options).data),
        is_indented_(options.style == Style::json_indented),
        writer_(is_indented_),
        shared_names_(bytes_printer(shared().child(0)), shared().size()),
        shared_keys_(make_printer(shared().child(0), options), shared().size()),
        shared_values_(make_printer(shared().child(1), options), shared().size()) {
    for (std::size_t i = 0; i < column.paths().size(); ++i) {
      const bool is_typed = i < column.type().children().size();
      paths_.push_back({column_.paths()[i], make_printer(column.child(i), options), is_typed ? nullptr : null_});
    }
    std::ranges::sort(paths_, {}, &Path::name);
    for (std::size_t i = 0; i < paths_.size(); ++i) prepare(paths_[i], i == 0 ? "" : paths_[i - 1].name, options);
  }

  Texts next(std::size_t rows) override {
    // With many paths, fewer rows are loaded at once, so that their texts stay in the cache.
    const std::size_t step = std::max(fewest_rows, most_texts / (paths_.size() + 1));
    const std::uint64_t* offsets = column_.children().back().offsets().data() + std::exchange(row_, row_ + rows);
    const bool is_prepared = !is_indented_ && offsets[rows] == offsets[0];
    std::size_t first = 0, end = 0;  // Of the loaded rows.
    return store_.write(rows, [&](std::size_t row, TextAppender& out) {
      if (row == end) {
        first = std::exchange(end, std::min(rows, row + step));
        for (Path& path : paths_) path.texts = path.printer->next(end - first).data();
      }
      is_prepared ? append_prepared(row - first, out) : merge(row - first, offsets[row + 1] - offsets[row], out);
    });
  }

 private:
  static constexpr std::size_t fewest_rows = 128;
  static constexpr std::size_t most_texts = 16'384;

  const Column& shared() const { return column_.children().back().child(0); }

  static void prepare(Path& path, std::string_view previous, const Options& options) {
    path.key = string_text(path.name, options);
    path.depth_shared_with_previous = shared_depth(previous, path.name);
    std::string opening;
    path.level_starts = {0};
    for (const char c : path.key) {
      opening += c == '.' ? std::string_view("\":{\"") : std::string_view(&c, 1);
      if (c == '.') path.level_starts.push_back(opening.size() - 1);
    }
    path.opening = PaddedString(opening + ':');
  }

  /// The quick way, for a row on one line with no shared paths: each key is a piece of text made beforehand.
  [[gnu::always_inline]] void append_prepared(std::size_t row, TextAppender& out) const {
    char separator = '{';
    std::size_t depth = 0;
    std::size_t kept = 0;  // In sorted paths, two have in common the least that any neighbours between them have.
    for (const Path& path : paths_) {
      kept = std::min(kept, path.depth_shared_with_previous);
      const PaddedView value = path.texts[row];
      if (value.data == path.absent) continue;
      for (; depth > kept; --depth) out.push('}');
      out.push(std::exchange(separator, ','));
      const PaddedView opening = path.opening.view();
      const std::size_t start = path.level_starts[kept];
      out.append(PaddedView{opening.data + start, opening.size - start});
      out.append(value);
      kept = depth = path.level_starts.size() - 1;
    }
    if (separator == '{') out.push('{');
    for (; depth > 0; --depth) out.push('}');
    out.push('}');
  }

  void merge(std::size_t row, std::size_t shared_left, TextAppender& out) {
    const auto take_shared = [&] {
      --shared_left;
      shared_names_.pop();
      const PaddedView key = shared_keys_.pop(), value = shared_values_.pop();
      if (value.data != null_) writer_.member(key.view(), value, out);
    };
    writer_.open(out);
    for (const Path& path : paths_) {
      if (path.texts[row].data == path.absent) continue;
      while (shared_left != 0 && shared_names_.front().view() < path.name) take_shared();
      writer_.member(path.key, path.texts[row], out);
    }
    while (shared_left != 0) take_shared();
    writer_.close(out);
  }

  Column column_;
  const char* null_;
  bool is_indented_;
  ObjectWriter writer_;
  std::vector<Path> paths_;
  TextQueue shared_names_;
  TextQueue shared_keys_;
  TextQueue shared_values_;
  TextStore store_;
  std::size_t row_ = 0;
};

}  // namespace

PrinterPtr object_printer(const Column& column, const Options& options) {
  return std::make_unique<ObjectPrinter>(column, options);
}

}  // namespace colwire::print
