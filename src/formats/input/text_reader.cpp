#include <algorithm>
#include <deque>
#include <functional>
#include <map>

#include "base/fail.hpp"
#include "formats/input/block_filler.hpp"
#include "formats/input/column_names.hpp"
#include "formats/input/defaults.hpp"
#include "formats/input/sample.hpp"
#include "formats/input/summary_rows.hpp"
#include "formats/input/text_layout.hpp"
#include "parse/parser.hpp"
#include "parse/scanner.hpp"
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

    empty_line_is_row_ = std::ranges::all_of(layout_.columns, [&](std::size_t column) {
      return column == no_column || can_be_empty(schema[column].type, layout_.family);
    });
    constexpr std::size_t batch_tokens = 2000;  // They and their text stay in the nearest caches.
    batch_rows_ = std::max<std::size_t>(batch_tokens / std::max<std::size_t>(schema.size(), 1), 8);
    tokens_.resize(schema.size() * batch_rows_);  // Those of a column that the file lacks stay absent.
    lines_.resize(batch_rows_);
    parsers_.resize(schema.size());
    for (std::size_t column = 0; column < schema.size(); ++column) {
      contexts_.emplace_back(layout_.inference ? layout_.inference->settings(column) : layout_.settings);
      if (const auto sql = options_.optional_columns.find(schema[column].name);
          sql != options_.optional_columns.end()) {
        defaults_.try_emplace(column, schema[column], sql->second, layout_.settings, options_.on_missing != nullptr);
      }
    }
    return schema;
  }

  bool append_rows(std::size_t most) override {
    std::optional<Fault> fault;
    const std::size_t wanted = std::min(most, batch_rows_);
    const std::size_t found = split_rows(wanted, fault);
    // A fault in a later column may be in an earlier row, and the first in the file is the one to report.
    std::size_t good = found;
    for (std::size_t column = 0; column < parsers_.size(); ++column) {
      if (builder(column) == nullptr) continue;
      good = fill_in_default(column, good, fault);
      good = parse_column(column, good, fault);
    }
    rows_ += good;
    if (fault) throw window_.error_at(fault->at, fault->error);
    return found == wanted;
  }

  std::size_t split_rows(std::size_t most, std::optional<Fault>& fault) {
    std::string_view text = window_.bytes();
    std::size_t count = 0;
    try {
      while (count < most) {
        const char* const first = text.data();
        if (!layout_.splitter->split(text, window_.is_last(), row_)) break;
        if (layout_.has_lines() && is_empty_line(row_) &&
            !(empty_line_is_row_ && row_.size() == layout_.columns.size())) {
          if (pass_empty_line(first, text)) continue;
          break;
        }
        if (!summary_.has_first_row()) summary_.set_first_row(row_, layout_.family);
        lines_[count] = {first, text.data()};
        if (!place_row(count, fault)) break;
        ++count;
      }
    } catch (const Error& error) {
      const bool unknown_key = error.code() == ErrorCode::type_mismatch;
      fault = {unknown_key && layout_.inference ? layout_.inference->with_way_out(error) : error, text.data()};
    }
    window_.keep(text);
    return count;
  }

  /// `text` follows the line. If more is needed to judge it, this gives the line back and returns false.
  bool pass_empty_line(const char* line, std::string_view& text) {
    if (past_empty_line_ || *line != '\n' || !summary_.has_first_row()) return true;
    const SummaryRows::Verdict verdict = summary_.judge(*layout_.splitter, text, window_.has_ended());
    if (verdict == SummaryRows::Verdict::needs_more_text) {
      text = {line, text.data() + text.size()};
      return false;
    }
    if (verdict == SummaryRows::Verdict::summary) {
      fail(ErrorCode::corrupt,
           "the rows after the empty line seem to be a query's totals or extremes; leave them out, as head -n {} "
           "does, or remove the empty line if they are data",
           window_.line_of(line) - 1);
    }
    past_empty_line_ = true;
    return true;
  }

  const char* start_of(std::size_t row) const { return trimmed(lines_[row]).data(); }

  bool place_row(std::size_t index, std::optional<Fault>& fault) {
    const std::size_t width = layout_.columns.size();
    try {
      window_.check_row_size(lines_[index].size());
      if (row_.size() != width) check_width();
    } catch (const Error& error) {
      fault = {error, start_of(index)};
      return false;
    }
    const Token* token = row_.data();
    Token* const first_column = tokens_.data() + index;
    const std::size_t stride = batch_rows_;
    for (const std::size_t column : layout_.columns) {
      if (column != no_column) first_column[column * stride] = *token;
      ++token;
    }
    return true;
  }

  void check_width() const {
    const std::size_t width = layout_.columns.size();
    if (row_.size() < width) {
      const std::size_t column = layout_.columns[row_.size()];
      throw Error(ErrorCode::corrupt, fmt::format("expected {} fields, found {}", width, row_.size()),
                  {.column = column == no_column ? "" : layout_.schema[column].name});
    }
    if (row_.size() <= width + layout_.padding && is_empty_line(std::span(row_).subspan(width))) return;
    const bool commas = layout_.family == Family::csv;
    fail(ErrorCode::corrupt, "expected {} fields, found {}{}", width, row_.size(),
         commas ? "; a field that holds the delimiter, even as a decimal comma, needs quotes" : "");
  }

  parse::Parser& parser_of(std::size_t column) {
    if (!parsers_[column]) parsers_[column] = parse::make_parser(layout_.schema[column].type, contexts_[column]);
    return *parsers_[column];
  }

  /// Like `parse_column`, it returns how many of the first `count` rows are good.
  std::size_t fill_in_default(std::size_t column, std::size_t count, std::optional<Fault>& fault) {
    const auto entry = defaults_.find(column);
    if (entry == defaults_.end()) return count;
    const std::size_t good = entry->second.fill_in({&tokens_[column * batch_rows_], count}, rows_);
    if (good != count) fault = {entry->second.refusal(), start_of(good)};
    return good;
  }

  void end_block() override {
    for (auto& [column, column_default] : defaults_) {
      const std::vector<std::uint8_t> marks = column_default.take_marks(rows_);
      if (!marks.empty()) options_.on_missing(layout_.schema[column].name, marks);
    }
  }

  /// Returns how many of the first `count` rows are good.
  std::size_t parse_column(std::size_t column, std::size_t count, std::optional<Fault>& fault) {
    parse::Parser& parser = parser_of(column);
    const std::span<const Token> tokens(&tokens_[column * batch_rows_], count);
    Builder& values = *builder(column);
    try {
      if (parser.append_all(tokens, values) == count) return count;
    } catch (const Error&) {  // It comes again below, where its row is known.
    }
    values.truncate(rows_);
    const std::string& name = layout_.schema[column].name;
    for (std::size_t row = 0; row < count; ++row) {
      const char* const value = tokens[row].text.data();  // That of a DEFAULT is not in the line.
      const bool in_line =
          std::less_equal()(lines_[row].data(), value) && std::less()(value, lines_[row].data() + lines_[row].size());
      const char* const at = in_line ? value : start_of(row);
      try {
        if (parser.append(tokens[row], values)) continue;
        const Error error = contexts_[column].error(name);
        fault = {layout_.inference ? layout_.inference->with_way_out(error, column, tokens[row]) : error, at};
      } catch (const Error& error) {
        fault = {error.within({.column = name}), at};
      }
      return row;
    }
    return count;
  }

  TextLayout layout_;

  bool empty_line_is_row_ = false;
  bool past_empty_line_ = false;
  SummaryRows summary_;
  std::deque<parse::Context> contexts_;
  std::vector<std::unique_ptr<parse::Parser>> parsers_;  // Made on first use, so a column that is not wanted has none.
  std::size_t batch_rows_ = 0;
  std::vector<Token> tokens_;  // Column by column.
  std::vector<std::string_view> lines_;
  Row row_;
  std::map<std::size_t, ColumnDefault> defaults_;  // By column.
};

}  // namespace

std::unique_ptr<BlockSource> read_text(std::unique_ptr<Source> source, InputOptions options) {
  return std::make_unique<TextReader>(std::move(source), std::move(options));
}

}  // namespace colwire::formats
