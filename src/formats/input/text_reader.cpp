#include <algorithm>
#include <deque>
#include <functional>
#include <map>

#include "base/fail.hpp"
#include "base/workers.hpp"
#include "columns/concatenate.hpp"
#include "formats/input/bad_rows.hpp"
#include "formats/input/block_filler.hpp"
#include "formats/input/column_names.hpp"
#include "formats/input/defaults.hpp"
#include "formats/input/document.hpp"
#include "formats/input/sample.hpp"
#include "formats/input/summary_rows.hpp"
#include "formats/input/table_search.hpp"
#include "formats/input/text_ahead.hpp"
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

/// A block ends with the first row that reaches a multiple of this offset, whichever thread parses it.
std::uint64_t stretch_bytes_for(const Limits& limits) {
  return std::clamp<std::uint64_t>(limits.max_block_bytes / 128, 1, std::uint64_t{4} << 20);
}

/// It ends sooner if its values take this many times the bytes of their stretch.
constexpr std::uint64_t most_expansion = 16;

/// For jobs, which report nothing and pass over nothing.
InputOptions without_side_effects(InputOptions options) {
  options.on_doubt = nullptr;
  options.on_warning = nullptr;
  if (options.on_missing) options.on_missing = [](const std::string&, std::span<const std::uint8_t>) {};
  options.max_errors = 0;
  options.rejects.clear();
  return options;
}

[[noreturn]] void leave_to_reader() { fail(ErrorCode::unsupported, "this stretch needs the text before it"); }

/// Cuts a batch of rows into tokens, and then parses it column by column, which keeps each loop tight.
class TextReader final : public BlockFiller {
 public:
  /// `kept` is the source if other threads are to help, and otherwise null.
  TextReader(std::unique_ptr<Source> source, KeptText* kept, InputOptions options, FormatIs format_is)
      : BlockFiller(std::move(source), std::move(options)),
        kept_(kept),
        format_is_(format_is),
        bad_rows_(options_, window_.name()) {}

  /// As `TextAhead::Parse`, for a reader that is made for this alone.
  ParsedStretch parse_stretch(std::shared_ptr<const TextLayout> layout, std::uint64_t offset, bool checks_utf8) {
    layout_ = std::move(layout);
    is_job_ = true;
    window_.restart_at(offset - 1, 1);
    window_.count_lines(layout_->line_end);
    window_.extend();
    const std::optional<std::size_t> start = layout_->guess_row_end(window_.bytes());
    if (!start || *start > stretch_bytes_) leave_to_reader();
    window_.keep(window_.bytes().substr(*start));

    ParsedStretch parsed{.begin = offset_reached()};
    const std::uint64_t first_line = line_reached();
    if (checks_utf8) window_.expect_utf8([&parsed](const Error& /*warning*/) { parsed.is_utf8 = false; });
    std::map<std::string, std::vector<std::uint8_t>> missing;
    if (options_.on_missing) {
      options_.on_missing = [&missing](const std::string& column, std::span<const std::uint8_t> marks) {
        missing[column].assign(marks.begin(), marks.end());
      };
    }
    while (offset_reached() < offset + stretch_bytes_) {
      std::optional<Block> block = next();
      if (!block || has_failed() || splitter_->has_passed_brackets()) leave_to_reader();
      parsed.blocks.push_back({std::move(*block), std::exchange(missing, {})});
    }
    parsed.end = offset_reached();
    parsed.lines = line_reached() - first_line;
    return parsed;
  }

  std::optional<Block> totals() override { return read_summary(tail_.totals, "totals"); }
  std::optional<Block> extremes() override { return read_summary(tail_.extremes, "extremes"); }

 private:
  struct Fault {
    Error error;
    const char* at;
    BrokenRow row{};  ///< For a fault that is found before the row's values are parsed.
  };

  /// Only when they are asked for: a structure that suits the rows need not suit their totals.
  std::optional<Block> read_summary(std::string_view rows, std::string_view what) const try {
    if (rows.empty()) return std::nullopt;
    TextReader reader(memory_source(rows), nullptr, without_side_effects(options_), format_is_);
    reader.layout_ = layout_;
    reader.window_.count_lines(layout_->line_end);
    std::vector<Block> blocks;
    while (std::optional<Block> block = reader.next()) blocks.push_back(*std::move(block));
    return concatenate(blocks);
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("in the {}: {}", what, error.reason()),
                {.source = name(), .column = error.location().column});
  }

  void end_rows() override {
    if (layout_->is_document) {
      if (is_job_) leave_to_reader();
      tail_ = read_document_tail(window_, options_.limits);
    }
    window_.expect_end();
  }

  Schema start() override {
    if (!layout_) layout_ = std::make_shared<const TextLayout>(find_layout(window_, options_, format_is_));
    splitter_ = layout_->row_splitter(*layout_);
    start_block();
    bad_rows_.set_header(layout_->header_text);
    const Schema& schema = layout_->schema;

    const bool server_writes_empty_rows =
        options_.null == "" || std::ranges::all_of(layout_->columns, [&](std::size_t column) {
          return column == no_column || can_be_empty(schema[column].type, layout_->family);
        });
    keeps_empty_rows_ = format_is_ == FormatIs::named || options_.exact || server_writes_empty_rows;
    constexpr std::size_t batch_tokens = 2000;  // They and their text stay in the nearest caches.
    batch_rows_ = std::max<std::size_t>(batch_tokens / std::max<std::size_t>(schema.size(), 1), 8);
    tokens_.resize(schema.size() * batch_rows_);  // Those of a column that the file lacks stay absent.
    lines_.resize(batch_rows_);
    parsers_.resize(schema.size());
    for (std::size_t column = 0; column < schema.size(); ++column) {
      contexts_.emplace_back(layout_->settings_of(column));
      if (const auto sql = options_.optional_columns.find(schema[column].name);
          sql != options_.optional_columns.end() && !sql->second.empty()) {
        defaults_.try_emplace(column, schema[column], sql->second, layout_->settings, options_.on_missing != nullptr);
      }
    }
    return schema;
  }

  std::uint64_t offset_reached() const { return window_.offset_of(window_.bytes().data()); }
  std::uint64_t line_reached() const { return window_.line_of(window_.bytes().data()); }

  void start_block() {
    stretch_end_ = (offset_reached() / stretch_bytes_ + 1) * stretch_bytes_;
    has_ended_stretch_ = false;
  }

  std::optional<Block> ready_block() override {
    if (ready_.empty() && kept_ != nullptr) take_from_jobs();
    start_block();
    if (ready_.empty()) return std::nullopt;
    const ParsedStretch::MarkedBlock ready = std::move(ready_.front());
    ready_.pop_front();
    for (const auto& [column, marks] : ready.missing) options_.on_missing(column, marks);
    return ready.block;
  }

  void take_from_jobs() {
    if (!ahead_) {
      const auto parse = [layout = layout_, options = without_side_effects(options_), format_is = format_is_,
                          checks_utf8 = window_.expects_utf8()](std::unique_ptr<Source> text, std::uint64_t offset) {
        return TextReader(std::move(text), nullptr, options, format_is).parse_stretch(layout, offset, checks_utf8);
      };
      ahead_ = std::make_unique<TextAhead>(*kept_, stretch_bytes_, thread_count(options_.threads), parse);
    }
    std::optional<ParsedStretch> parsed = ahead_->take(offset_reached());
    if (!parsed || (!parsed->is_utf8 && window_.expects_utf8())) return;
    ready_ = std::move(parsed->blocks);
    kept_->move_to(parsed->end);
    window_.restart_at(parsed->end, line_reached() + parsed->lines);
  }

  // Memory counts only after whole batches, so that it does not matter where the window has cut one.
  bool is_block_full(std::uint64_t bytes) override {
    const std::uint64_t enough = most_expansion * stretch_bytes_;
    if (is_job_ && bytes >= enough / 2) leave_to_reader();  // Its count may differ a little from the reader's.
    return has_ended_stretch_ || (rows_ % batch_rows_ == 0 && bytes >= enough);
  }

  bool append_rows(std::size_t most) override {
    std::optional<Fault> fault;
    const std::size_t wanted = std::min(most, batch_rows_ - rows_ % batch_rows_);
    const std::size_t found = split_rows(wanted, fault);
    for (std::size_t first = 0; first < found;) first = parse_rows(first, found);
    window_.check_utf8(window_.bytes().data());
    return fault ? pass_broken_row(*fault) : found == wanted || has_ended_stretch_;
  }

  /// Appends the batch's rows from `first` up to `last`, or to a bad one that it passes over. Returns where to go on.
  std::size_t parse_rows(std::size_t first, std::size_t last) {
    std::optional<Fault> fault;
    // A fault in a later column may be in an earlier row, and the first in the file is the one to report.
    for (std::size_t column = 0; column < parsers_.size(); ++column) {
      if (builder(column) == nullptr) continue;
      last = fill_in_default(column, first, last, fault);
      last = parse_column(column, first, last, fault);
    }
    rows_ += last - first;
    if (!fault) return last;
    window_.check_utf8(lines_[last].data() + lines_[last].size());
    drop_partial_row();
    for (auto& [column, column_default] : defaults_) column_default.truncate(rows_);
    bad_rows_.pass_over(row_text(last), window_.error_at(fault->at, fault->error));
    return last + 1;
  }

  /// Throws unless the row may be passed over. False if it takes more text to tell.
  bool pass_broken_row(const Fault& fault) {
    if (fault.row.end == BrokenRow::End::needs_more_text) return false;
    window_.check_utf8(fault.at + 1);
    const Error error = window_.error_at(fault.at, fault.error);
    if (fault.row.end == BrokenRow::End::unknown) bad_rows_.refuse_unbounded(error);
    bad_rows_.pass_over(fault.row.text, error);
    return true;
  }

  std::size_t split_rows(std::size_t most, std::optional<Fault>& fault) {
    std::string_view text = window_.bytes();
    const char* first = text.data();
    std::size_t count = 0;
    has_ended_stretch_ = false;
    try {
      while (count < most && !has_ended_stretch_) {
        first = text.data();
        if (window_.awaits_message(text) || !splitter_->split(text, window_.is_last(), row_)) break;
        if (layout_->has_lines() && is_empty_line(row_) && !(keeps_empty_rows_ && has_fields_of_a_row())) {
          if (pass_empty_line(first, text, fault)) continue;
          break;
        }
        if (!summary_.has_first_row()) summary_.set_first_row(row_, layout_->family);
        lines_[count] = {first, text.data()};
        if (!place_row(count, fault)) break;
        ++count;
        has_ended_stretch_ = window_.offset_of(text.data()) >= stretch_end_;
      }
    } catch (const Error& error) {
      fault = fault_in_syntax(error, first, text);
    }
    window_.keep(text);
    return count;
  }

  /// The row starts at `first`, and `text` at the fault. This moves `text` to where the reading could go on.
  Fault fault_in_syntax(const Error& error, const char* first, std::string_view& text) const {
    const bool unknown_key = error.code() == ErrorCode::type_mismatch;
    Fault fault{unknown_key && layout_->inference ? layout_->inference->with_way_out(error) : error, text.data()};
    if (options_.max_errors == 0 || layout_->is_document) return fault;
    text = {first, text.data() + text.size()};
    fault.row = find_broken_row(text, window_.is_last(), layout_->family, error, options_.limits);
    if (fault.row.end == BrokenRow::End::found)
      text.remove_prefix(fault.row.text.data() + fault.row.text.size() - first);
    return fault;
  }

  /// For an empty line. A tuple's fields are one token, and an empty line is too few of them.
  bool has_fields_of_a_row() const {
    const std::size_t width = layout_->columns.size();
    if (row_.size() < width || row_.size() > width + layout_->padding) return false;
    if (width > 1 || layout_->family != Family::csv || layout_->inference) return true;
    const Type& type = layout_->schema[layout_->columns[0]].type;
    return !parse::CsvScanner::spreads(type) || types::unwrapped(type).children().size() <= 1 ||
           can_be_empty(type, Family::csv);
  }

  /// `text` follows the line. Returns whether to go on. If more is needed to judge the line, this gives it back.
  bool pass_empty_line(const char* line, std::string_view& text, std::optional<Fault>& fault) {
    if (is_job_) leave_to_reader();
    if (!past_empty_line_ && *line == '\n' && summary_.has_first_row()) {
      const SummaryRows::Verdict verdict = summary_.judge(*splitter_, text, window_.has_ended());
      if (verdict == SummaryRows::Verdict::needs_more_text) text = {line, text.data() + text.size()};
      if (verdict == SummaryRows::Verdict::summary) fault = {summary_error(line), text.data()};
      if (verdict != SummaryRows::Verdict::data) return false;
      past_empty_line_ = true;
    }
    if (has_fields_of_a_row() && empty_rows_++ == 0) first_empty_row_ = window_.line_of(line);
    return true;
  }

  Error summary_error(const char* empty_line) const {
    return {ErrorCode::corrupt,
            fmt::format(
                "the rows after the empty line seem to be a query's totals or extremes; leave them out, as head -n {} "
                "does, or remove the empty line if they are data",
                window_.line_of(empty_line) - 1)};
  }

  void end_input() override {
    bad_rows_.finish();
    if (empty_rows_ == 0 || !options_.on_warning) return;
    const Format format{layout_->family_to_name(options_), layout_->header};
    const std::string reason =
        fmt::format("passed over {} empty row{}", empty_rows_, empty_rows_ == 1 ? "" : "s, of which this is the first");
    const Error notice(ErrorCode::corrupt, reason, {.source = window_.name(), .line = first_empty_row_});
    options_.on_warning(notice.with({"to keep such rows", "format", format.name()}));
  }

  /// The text of a row of the batch, without what stands between the rows of JSON or Values.
  std::string_view row_text(std::size_t row) const {
    if (layout_->has_lines()) return lines_[row];
    return lines_[row].substr(lines_[row].find(layout_->brackets().front()));
  }

  const char* start_of(std::size_t row) const { return row_text(row).data(); }

  bool place_row(std::size_t index, std::optional<Fault>& fault) {
    const std::size_t width = layout_->columns.size();
    try {
      window_.check_row_size(lines_[index].size());
      if (row_.size() != width) check_width();
    } catch (const Error& error) {
      // With the wrong number of fields, several lines are likely several rows that a stray quote has joined.
      const std::string_view text = row_text(index);
      const bool may_be_many = layout_->has_lines() && trimmed(text).find_first_of("\r\n") != std::string_view::npos;
      fault = {error, text.data(), {may_be_many ? BrokenRow::End::unknown : BrokenRow::End::found, text}};
      return false;
    }
    const Token* token = row_.data();
    Token* const first_column = tokens_.data() + index;
    const std::size_t stride = batch_rows_;
    for (const std::size_t column : layout_->columns) {
      if (column != no_column) first_column[column * stride] = *token;
      ++token;
    }
    return true;
  }

  /// One that would cut a row of CSV, which is now a single field, into as many as it should have.
  std::optional<char> other_separator() const {
    if (layout_->family != Family::csv || row_.size() != 1 || row_[0].form != parse::Form::field) return std::nullopt;
    for (const char other : usual_separators) {
      if (std::ranges::count(row_[0].text, other) + 1 == std::ssize(layout_->columns)) return other;
    }
    return std::nullopt;
  }

  void check_width() const {
    const std::size_t width = layout_->columns.size();
    if (row_.size() < width) {
      const std::size_t column = layout_->columns[row_.size()];
      const Error error(ErrorCode::corrupt, fmt::format("expected {} fields, found {}", width, row_.size()),
                        {.column = column == no_column ? "" : layout_->schema[column].name});
      const std::optional<char> other = other_separator();
      throw other ? error.with({"to cut it at another separator", "csv_delimiter", {*other}}) : error;
    }
    if (row_.size() <= width + layout_->padding && is_empty_line(std::span(row_).subspan(width))) return;
    const bool commas = layout_->family == Family::csv;
    fail(ErrorCode::corrupt, "expected {} fields, found {}{}", width, row_.size(),
         commas ? "; a field that holds the delimiter, even as a decimal comma, needs quotes" : "");
  }

  parse::Parser& parser_of(std::size_t column) {
    if (!parsers_[column]) parsers_[column] = parse::make_parser(layout_->schema[column].type, contexts_[column]);
    return *parsers_[column];
  }

  /// Like `parse_column`, it returns where the good rows end.
  std::size_t fill_in_default(std::size_t column, std::size_t first, std::size_t last, std::optional<Fault>& fault) {
    const auto entry = defaults_.find(column);
    if (entry == defaults_.end()) return last;
    const std::size_t end =
        first + entry->second.fill_in({&tokens_[column * batch_rows_ + first], last - first}, rows_);
    if (end != last) fault = {entry->second.refusal(), start_of(end)};
    return end;
  }

  void end_block() override {
    for (auto& [column, column_default] : defaults_) {
      const std::vector<std::uint8_t> marks = column_default.take_marks(rows_);
      if (!marks.empty()) options_.on_missing(layout_->schema[column].name, marks);
    }
  }

  /// Parses the batch's rows from `first` up to `last`, and returns where the good ones end.
  std::size_t parse_column(std::size_t column, std::size_t first, std::size_t last, std::optional<Fault>& fault) {
    parse::Parser& parser = parser_of(column);
    const std::span<const Token> tokens(&tokens_[column * batch_rows_], last);
    Builder& values = *builder(column);
    try {
      if (parser.append_all(tokens.subspan(first), values) == last - first) return last;
    } catch (const Error&) {  // It comes again below, where its row is known.
    }
    values.truncate(rows_);
    const std::string& name = layout_->schema[column].name;
    for (std::size_t row = first; row < last; ++row) {
      const char* const value = tokens[row].text.data();  // That of a DEFAULT is not in the line.
      const bool in_line =
          std::less_equal()(lines_[row].data(), value) && std::less()(value, lines_[row].data() + lines_[row].size());
      const char* const at = in_line ? value : start_of(row);
      try {
        if (parser.append(tokens[row], values)) continue;
        const Error error = contexts_[column].error(name);
        fault = {layout_->inference ? layout_->inference->with_way_out(error, column, tokens[row]) : error, at};
      } catch (const Error& error) {
        fault = {error.within({.column = name}), at};
      }
      return row;
    }
    return last;
  }

  KeptText* kept_;
  FormatIs format_is_;
  std::shared_ptr<const TextLayout> layout_;
  std::unique_ptr<Splitter> splitter_;
  BadRows bad_rows_;

  std::uint64_t stretch_bytes_ = stretch_bytes_for(options_.limits);
  std::uint64_t stretch_end_ = 0;
  bool has_ended_stretch_ = false;
  bool is_job_ = false;
  std::unique_ptr<TextAhead> ahead_;
  std::deque<ParsedStretch::MarkedBlock> ready_;

  bool keeps_empty_rows_ = false;
  std::uint64_t empty_rows_ = 0;  // That were passed over.
  std::uint64_t first_empty_row_ = 0;
  bool past_empty_line_ = false;
  SummaryRows summary_;
  DocumentTail tail_;
  std::deque<parse::Context> contexts_;
  std::vector<std::unique_ptr<parse::Parser>> parsers_;  // Made on first use, so a column that is not wanted has none.
  std::size_t batch_rows_ = 0;
  std::vector<Token> tokens_;  // Column by column.
  std::vector<std::string_view> lines_;
  Row row_;
  std::map<std::size_t, ColumnDefault> defaults_;  // By column.
};

}  // namespace

std::unique_ptr<BlockSource> read_text(std::unique_ptr<Source> source, InputOptions options, FormatIs format_is) {
  KeptText* kept = nullptr;
  if (thread_count(options.threads) > 1) {
    constexpr std::uint64_t window_bytes = std::uint64_t{2} << 20;  // What the reader may have read beyond its rows.
    auto keeping = std::make_unique<KeptText>(std::move(source), window_bytes);
    kept = keeping.get();
    source = std::move(keeping);
  }
  return std::make_unique<TextReader>(std::move(source), kept, std::move(options), format_is);
}

}  // namespace colwire::formats
