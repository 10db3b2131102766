#include "formats/input/text_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "compress/frame_header.hpp"
#include "formats/input/column_names.hpp"
#include "formats/input/head.hpp"
#include "io/stream_codec.hpp"
#include "protocol/trailer.hpp"

namespace colwire::formats {
namespace {

constexpr std::size_t most_inferred_keys = 10'000;
constexpr std::size_t enough_for_a_header = std::size_t{64} << 10;

/// Any bytes are a String, so these would be read as rows. ClickHouse's TSV has no zero byte, and its CSV has quotes.
void refuse_packed(std::string_view text) {
  if (text.starts_with('"') || text.find('\0') == std::string_view::npos) return;
  if (const std::optional<StreamCodec> codec = stream_codec_at(text)) {
    fail(ErrorCode::corrupt, "expected text, found {}", advice_for(*codec));
  }
  if (text.starts_with("PK\x03\x04")) {
    fail(ErrorCode::corrupt, "expected text, found a ZIP archive or a spreadsheet; unpack it, or save it as CSV");
  }
  if (peek_frame_header(text)) {
    throw Error(ErrorCode::corrupt, "expected text, found a compression frame").with({"to read frames", "compressed"});
  }
}

/// What is saved of a query that fails before its first row. It would do for a row of strings.
void refuse_error_message(std::string_view whole_text) {
  if (!whole_text.starts_with("Code: ") || whole_text.find('\t') < whole_text.find('\n')) return;
  const std::optional<Trailer> message = find_bare_exception(whole_text);
  if (message && message->offset == 0) throw message->exception.to_error();
}

class LayoutFinder {
 public:
  LayoutFinder(Window& window, const InputOptions& options)
      : window_(window),
        options_(options),
        layout_{.family = options.format->family,
                .settings = {.zone = TimeZone::load_or_local(options.timezone),
                             .csv_delimiter = options.csv_delimiter,
                             .decimal_comma = options.decimal_comma,
                             .day_first = options.day_first,
                             .limits = options.limits,
                             .round = options.round,
                             .null = options.null,
                             .thousands = options.thousands,
                             .date_format = options.date_format},
                .schema = options.structure.value_or(Schema())} {}

  TextLayout find() && {
    read_preamble();
    const bool keyed = layout_.family == Family::json_each_row || layout_.family == Family::json;
    keyed ? find_for_objects() : find_for_lists();
    return std::move(layout_);
  }

 private:
  std::size_t sample_bytes() const { return options_.structure ? enough_for_a_header : Inference::most_bytes; }

  void read_preamble() {
    window_.fill(sample_bytes());
    std::string_view text = window_.bytes();
    // A first line that is longer than the sample has no "\r" either. One in TSVRaw may be data.
    if (text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos &&
        layout_.family != Family::tsv_raw)
      line_end_ = '\r';
    window_.count_lines(line_end_);
    // Given a structure, the mark alone may be the first bytes of a String.
    if ((text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) &&
        (!options_.structure || text.substr(2, 2).find('\0') != std::string_view::npos)) {
      fail(ErrorCode::unsupported,
           "the text is in UTF-16; save it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8");
    }
    if (layout_.family != Family::tsv_raw) refuse_packed(text);
    const bool one_column = options_.structure && options_.structure->size() == 1;  // It may be one of messages.
    if (window_.is_last() && !one_column) refuse_error_message(text);
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    // The line by which a CSV file tells Excel its delimiter.
    if (layout_.family == Family::csv && text.starts_with("sep=") && text.find_first_of("\"\r\n") == 5 &&
        text[5] != '"') {
      layout_.settings.csv_delimiter = text[4];
      text.remove_prefix(text.substr(5).starts_with("\r\n") ? 7 : 6);
    }
    window_.keep(text);
  }

  /// With the lines of a header and a row of data, if the input has them, however long they are.
  template <typename MakeSplitter>
  Sample take_sample(MakeSplitter&& make_splitter) {
    const bool needs_a_row = !options_.structure || options_.format->header != Header::none;
    while (true) {
      Sample sample(window_, make_splitter());
      if (sample.head().size() >= 3 || sample.fault() || window_.has_ended()) return sample;
      const std::size_t size = window_.bytes().size();
      window_.check_row_size(sample.rest().size());
      if (sample.rest().size() >= size / 4) {
        window_.fill(std::max(2 * size, sample_bytes()));
      } else if (sample.head().empty() && needs_a_row) {
        window_.keep(sample.rest());  // Those were all empty lines.
        window_.fill(sample.rest().size() + sample_bytes());
      } else {
        return sample;
      }
    }
  }

  /// For a sample that has fewer rows than are needed. Returns only if the text is well-formed, but no longer.
  void expect_end(const Sample& sample) {
    if (sample.fault()) throw Error(*sample.fault());
    window_.keep(sample.rest());
    if (window_.has_ended()) window_.expect_end();
  }

  void find_for_objects() {
    if (layout_.family == Family::json) refuse_result_document();
    const ColumnNames all(layout_.schema);
    if (!options_.structure) infer_from_objects();
    if (options_.structure && !options_.optional_columns.empty() && !options_.on_missing) leave_out_unnamed(all);
    layout_.columns = in_order(layout_.schema.size());
    const bool skip = options_.skip_unknown_columns && options_.structure;
    const auto place_of = [names = ColumnNames(layout_.schema), all, skip](std::string_view key) {
      const std::size_t column = names.find(key);
      if (column == no_column && all.find(key) != no_column) {
        const std::string reason =
            fmt::format("the key {} is not in the first rows, so its column was left out", excerpt(key));
        throw Error(ErrorCode::type_mismatch, reason).with({"to say which columns there are", "columns"});
      }
      if (column == no_column && !skip) names.fail_unknown(key);
      return column;
    };
    const auto is_group = [all](std::string_view key) { return all.is_group(key); };
    layout_.splitter = object_splitter({place_of, is_group}, layout_.schema.size(), options_.limits);
  }

  void leave_out_unnamed(const ColumnNames& all) {
    std::set<std::string> named;
    const auto place_of = [&](std::string_view key) {
      const std::size_t column = all.find(key);
      if (column != no_column) named.insert(layout_.schema[column].name);
      return column;
    };
    const auto is_group = [&](std::string_view key) { return all.is_group(key); };
    window_.fill(Inference::most_bytes);
    const Sample sample = take_sample([&] {
      return object_splitter({place_of, is_group}, layout_.schema.size(), options_.limits);
    });
    sample.for_each_row(0, Inference::most_rows, [](const Row& /*row*/) {});
    layout_.schema = all.without_unnamed(options_, std::vector(named.begin(), named.end()));
  }

  /// A `.json` file is taken for rows, unless it is in the format that ClickHouse calls JSON.
  void refuse_result_document() const {
    parse::Scanner in(window_.bytes(), parse::Form::json, options_.limits.max_depth);
    if (parse::Token key; in.accept('{') && in.key(key) && key.text == "meta" && in.peek() == '[') {
      fail(ErrorCode::unsupported,
           R"(the format JSON, with "meta" and "data", can only be written; export the rows as JSONEachRow)");
    }
  }

  void infer_from_objects() {
    std::vector<std::string> names;
    std::map<std::string, std::size_t, std::less<>> places;
    const auto place_of = [&](std::string_view key) {
      if (const auto known = places.find(key); known != places.end()) return known->second;
      if (names.size() == most_inferred_keys) {
        const std::string reason = fmt::format("the rows have over {} different keys", most_inferred_keys);
        throw Error(ErrorCode::unsupported, reason).with({"to say which are columns", "structure"});
      }
      places.emplace(key, names.size());
      names.emplace_back(key);
      return names.size() - 1;
    };
    const Sample sample = take_sample([&] { return object_splitter({place_of}, 0, options_.limits); });
    if (sample.head().empty()) return expect_end(sample);
    layout_.inference = std::make_unique<Inference>(layout_.settings);
    layout_.inference->add_objects(sample, names);
    layout_.schema = layout_.inference->schema();
  }

  std::unique_ptr<Splitter> make_splitter(std::vector<Type> types = {}) const {
    if (layout_.family == Family::csv) return csv_splitter(layout_.settings.csv_delimiter, std::move(types));
    if (layout_.has_lines()) return tsv_splitter(layout_.family == Family::tsv_raw, line_end_);
    return list_splitter(layout_.family, options_.limits);
  }

  void find_for_lists() {
    parse::Context context(layout_.settings);
    Sample sample = take_sample([this] { return make_splitter(); });
    if (layout_.family == Family::tsv && Head(sample, options_, context).is_quoted_like_csv()) {
      layout_.family = Family::csv;
      layout_.settings.csv_delimiter = '\t';
      sample = Sample(window_, make_splitter());
    }
    Header header = options_.format->header;
    if (layout_.has_lines()) {
      const Head head(sample, options_, context);
      head.check_separator(layout_.family == Family::csv ? layout_.settings.csv_delimiter : '\t');
      if (!sample.head().empty()) {
        head.check_for_title();
        if (header == Header::none) header = head.header();
        if (options_.on_doubt) report_doubts(head, header);
      }
    }
    find_columns(sample, header);
    layout_.splitter = make_splitter(spreading_types());
  }

  void report_doubts(const Head& head, Header header) const {
    const std::string format = Format{options_.format->family}.name();
    if (header == Header::none && head.may_be_names()) {
      const Error doubt(ErrorCode::type_mismatch, "the first line is read as a row, but may be a header");
      options_.on_doubt(doubt.with({"if it is a row", "format", format})
                            .with({"if it is a header", "format", format + "WithNames"})
                            .what());
    }
    if (const std::string_view field = head.field_with_odd_escape(); !field.empty()) {
      const Error doubt(ErrorCode::type_mismatch,
                        fmt::format("backslashes are read as escapes, but those in {} may be text", excerpt(field)));
      options_.on_doubt(doubt.with({"for escapes", "format", "TSV"}).with({"for text", "format", "TSVRaw"}).what());
    }
  }

  void find_columns(const Sample& sample, Header header) {
    const std::span<const Sample::Line> lines = sample.head();
    const std::size_t header_lines = header == Header::none ? 0 : header == Header::names ? 1 : 2;
    if (header == Header::none) layout_.schema = positional_columns(options_);
    layout_.columns = in_order(layout_.schema.size());
    if (options_.structure && header == Header::none) return allow_padding(sample);
    if (lines.empty()) return expect_end(sample);
    if (lines.size() < header_lines) {
      expect_end(sample);
      fail(ErrorCode::truncated, "expected a line of types after the names, found none");
    }

    const Row& first = lines[0].row;
    const std::vector<std::string> names =
        header == Header::none ? std::vector<std::string>(first.size()) : header_texts(first);
    layout_.padding = first.size() - names.size();
    if (options_.structure) {
      on_line(lines[0], [&] { match_structure(names); });
    } else if (header == Header::names_and_types) {
      on_line(lines[1], [&] { read_types(names, header_texts(lines[1].row)); });
    } else {
      layout_.inference = std::make_unique<Inference>(layout_.settings);
      layout_.inference->add_lists(sample, header_lines, first.size(), names);
      layout_.schema = layout_.inference->schema();
    }
    if (!options_.structure) layout_.columns = in_order(layout_.schema.size());
    if (header_lines == 0) return;
    const std::string_view last = lines[header_lines - 1].text;
    window_.keep(window_.bytes().substr(last.data() + last.size() - window_.bytes().data()));
  }

  template <typename Action>
  void on_line(const Sample::Line& line, Action&& action) const {
    try {
      action();
    } catch (const Error& error) {
      throw window_.error_at(trimmed(line.text).data(), error);
    }
  }

  /// Only if all the first rows have it: in one alone, it is the sign of a delimiter inside a value.
  void allow_padding(const Sample& sample) {
    const std::size_t width = layout_.schema.size();
    if (!layout_.has_lines() || sample.common_width() <= width || !spreading_types().empty()) return;
    layout_.padding = sample.common_width() - width;
  }

  void match_structure(std::vector<std::string> names) {
    const ColumnNames all(layout_.schema);
    if (layout_.family == Family::csv) names = all.join_tuples(std::move(names));
    layout_.schema = all.without_unnamed(options_, names);
    layout_.columns = ColumnNames(layout_.schema).match(names, options_.skip_unknown_columns);
  }

  void read_types(const std::vector<std::string>& names, const std::vector<std::string>& types) {
    if (types.size() != names.size())
      fail(ErrorCode::corrupt, "expected {} types, found {}", names.size(), types.size());
    std::vector<Field> fields;
    for (std::size_t i = 0; i < names.size(); ++i) fields.push_back({names[i], Type::parse(types[i], options_.limits)});
    layout_.schema = Schema(std::move(fields));
  }

  /// The type at each place of a row, if any takes several fields of CSV. An inferred tuple was found in one.
  std::vector<Type> spreading_types() const {
    std::vector<Type> types;
    for (const std::size_t column : layout_.columns)
      types.push_back(column == no_column ? Type() : layout_.schema[column].type);
    if (layout_.family != Family::csv || layout_.inference || std::ranges::none_of(types, parse::CsvScanner::spreads))
      types.clear();
    return types;
  }

  Window& window_;
  const InputOptions& options_;
  TextLayout layout_;
  char line_end_ = '\n';
};

}  // namespace

TextLayout find_layout(Window& window, const InputOptions& options) { return LayoutFinder(window, options).find(); }

}  // namespace colwire::formats
