#include <algorithm>

#include "base/fail.hpp"
#include "formats/input/block_filler.hpp"
#include "formats/input/column_names.hpp"
#include "formats/input/sample.hpp"
#include "formats/input/text_layout.hpp"
#include "parse/parser.hpp"
#include "types/make_type.hpp"

namespace colwire::formats {
namespace {

using parse::Token;

/// Whether ClickHouse can write a value of `type` as no characters at all.
bool can_be_empty(const Type& wrapped, Family family) {
  const Type& type = types::unwrapped(wrapped);
  const auto child_can = [family](const Type& child) { return can_be_empty(child, family); };
  if (family == Family::csv) return type.kind() == TypeKind::tuple && std::ranges::all_of(type.children(), child_can);
  if (type.kind() == TypeKind::variant) return std::ranges::any_of(type.children(), child_can);
  return type.kind() == TypeKind::string || type.kind() == TypeKind::dynamic || type.enum_value("").has_value();
}

/// Cuts a batch of rows into tokens, and then parses it column by column, which keeps each loop tight.
class TextReader final : public BlockFiller {
 public:
  TextReader(std::unique_ptr<Source> source, InputOptions options)
      : BlockFiller(std::move(source), std::move(options)) {}

 private:
  struct Fault {
    Error error;
    const char* at;
  };

  Schema start() override {
    layout_ = find_layout(window_, options_);
    const Schema& schema = layout_.schema;
    const Family family = options_.format->family;
    has_lines_ = is_delimited(family);
    empty_line_is_row_ = std::ranges::all_of(layout_.columns, [&](std::size_t column) {
      return column == no_column || can_be_empty(schema[column].type, family);
    });
    constexpr std::size_t batch_tokens = 2000;  // They and their text stay in the nearest caches.
    batch_rows_ = std::max<std::size_t>(batch_tokens / std::max<std::size_t>(schema.size(), 1), 8);
    tokens_.resize(schema.size() * batch_rows_);  // Those of a column that the file lacks stay absent.
    row_starts_.resize(batch_rows_);
    parsers_.resize(schema.size());
    return schema;
  }

  bool append_rows(std::size_t most) override {
    std::optional<Fault> fault;
    const std::size_t wanted = std::min(most, batch_rows_);
    const std::size_t found = split_rows(wanted, fault);
    // A fault in a later column may be in an earlier row, and the first in the file is the one to report.
    std::size_t good = found;
    for (std::size_t column = 0; column < parsers_.size(); ++column) {
      if (builder(column) != nullptr) good = parse_column(column, good, fault);
    }
    rows_ += good;
    if (fault) throw window_.error_at(fault->at, fault->error);
    return found == wanted;
  }

  std::size_t split_rows(std::size_t most, std::optional<Fault>& fault) {
    std::string_view text = window_.bytes();
    std::size_t count = 0;
    try {
      for (std::string_view before = text; count < most && layout_.splitter->split(text, window_.is_last(), row_);
           before = text) {
        if (has_lines_ && is_empty_line(row_) && !(empty_line_is_row_ && row_.size() == layout_.columns.size()))
          continue;
        row_starts_[count] = before.data();
        const std::string_view after = std::exchange(text, has_lines_ ? before : from_first_word(before));
        window_.check_row_size(text.size() - after.size());
        place_row(count);
        text = after;
        ++count;
      }
    } catch (const Error& error) {
      fault = {error.code() == ErrorCode::type_mismatch ? with_way_out(error, layout_.schema) : error, text.data()};
    }
    window_.keep(text);
    return count;
  }

  static std::string_view from_first_word(std::string_view text) {
    while (is_space(text.front())) text.remove_prefix(1);
    return text;
  }

  void place_row(std::size_t index) {
    const std::size_t width = layout_.columns.size();
    if (row_.size() != width || layout_.padding != 0) check_width();
    for (std::size_t place = 0; place < width; ++place) {
      const std::size_t column = layout_.columns[place];
      if (column != no_column) tokens_[column * batch_rows_ + index] = row_[place];
    }
  }

  void check_width() const {
    const std::size_t width = layout_.columns.size();
    if (row_.size() < width) {
      const std::size_t column = layout_.columns[row_.size()];
      throw Error(ErrorCode::corrupt, fmt::format("expected {} fields, found {}", width, row_.size()),
                  {.column = column == no_column ? "" : layout_.schema[column].name});
    }
    if (row_.size() <= width + layout_.padding && is_empty_line(std::span(row_).subspan(width))) return;
    const bool commas = options_.format->family == Family::csv;
    fail(ErrorCode::corrupt, "expected {} fields, found {}{}", width, row_.size(),
         commas ? "; a field that holds the delimiter, even as a decimal comma, needs quotes" : "");
  }

  /// Returns how many of the first `count` rows are good.
  std::size_t parse_column(std::size_t column, std::size_t count, std::optional<Fault>& fault) {
    std::unique_ptr<parse::Parser>& parser = parsers_[column];
    if (!parser) parser = parse::make_parser(layout_.schema[column].type, layout_.contexts[column]);
    const std::span<const Token> tokens(&tokens_[column * batch_rows_], count);
    Builder& values = *builder(column);
    try {
      if (parser->append_all(tokens, values) == count) return count;
    } catch (const Error&) {  // It comes again below, where its row is known.
    }
    values.truncate(rows_);
    const std::string& name = layout_.schema[column].name;
    for (std::size_t row = 0; row < count; ++row) {
      const char* const at = tokens[row].text.empty() ? row_starts_[row] : tokens[row].text.data();
      try {
        if (parser->append(tokens[row], values)) continue;
        fault = {with_way_out(layout_.contexts[column].error(name), widened(column, tokens[row])), at};
      } catch (const Error& error) {
        fault = {error.within({.column = name}), at};
      }
      return row;
    }
    return count;
  }

  /// The schema that would have been inferred had `token` been among the first rows.
  Schema widened(std::size_t column, const Token& token) const {
    if (layout_.guesses.empty()) return layout_.schema;
    parse::Guess guess = layout_.guesses[column];
    guess.add(token);
    std::vector<Field> fields(layout_.schema.begin(), layout_.schema.end());
    const Type type = guess.type();
    fields[column].type = type != fields[column].type ? type : types::nullable(types::plain(TypeKind::string));
    return Schema(std::move(fields));
  }

  Error with_way_out(const Error& error, const Schema& schema) const {
    if (layout_.guesses.empty()) return error;
    return {error.code(),
            fmt::format("{}. The types were inferred from the first rows; to set them, pass {}", error.reason(),
                        structure_option(schema)),
            error.location()};
  }

  TextLayout layout_;
  bool has_lines_ = false;
  bool empty_line_is_row_ = false;
  std::vector<std::unique_ptr<parse::Parser>> parsers_;
  std::size_t batch_rows_ = 0;
  std::vector<Token> tokens_;  // Column by column.
  std::vector<const char*> row_starts_;
  Row row_;
};

}  // namespace

std::unique_ptr<BlockSource> read_text(std::unique_ptr<Source> source, InputOptions options) {
  return std::make_unique<TextReader>(std::move(source), std::move(options));
}

}  // namespace colwire::formats
