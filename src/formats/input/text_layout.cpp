#include "formats/input/text_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "formats/input/column_names.hpp"
#include "formats/input/sample.hpp"
#include "types/make_type.hpp"

namespace colwire::formats {
namespace {

using parse::Form;
using parse::Guess;
using parse::Token;

constexpr std::size_t most_inferred_keys = 10'000;

bool is_empty(const Token& token) { return trimmed(token.text).empty(); }

std::size_t without_padding(const Row& row) {
  return std::find_if_not(row.rbegin(), row.rend(), is_empty).base() - row.begin();
}

std::vector<std::string> texts_of(std::span<const Token> tokens) {
  Buffer scratch;
  std::vector<std::string> texts;
  for (const Token& token : tokens) texts.emplace_back(token.unescaped(scratch));
  return texts;
}

/// The names that ClickHouse gives the CSV fields of a column: `t.a`, `t.b.1`.
void add_field_names(const std::string& name, const Type& type, std::vector<std::string>& names) {
  const Type& tuple = types::unwrapped(type);
  if (tuple.kind() != TypeKind::tuple || tuple.children().empty()) return names.push_back(name);
  for (std::size_t i = 0; i < tuple.children().size(); ++i) {
    const std::string element = tuple.child_names().empty() ? std::to_string(i + 1) : tuple.child_names()[i];
    add_field_names(fmt::format("{}.{}", name, element), tuple.child(i), names);
  }
}

/// `names` with one name for each tuple of `structure` whose fields they list.
std::vector<std::string> join_tuple_names(std::vector<std::string> names, const Schema& structure) {
  for (const Field& field : structure) {
    if (!parse::CsvScanner::spreads(field.type)) continue;
    std::vector<std::string> parts;
    add_field_names(field.name, field.type, parts);
    const auto first = std::search(names.begin(), names.end(), parts.begin(), parts.end());
    if (first == names.end()) continue;
    *first = field.name;
    names.erase(first + 1, first + std::ssize(parts));
  }
  return names;
}

class LayoutFinder {
 public:
  LayoutFinder(Window& window, const InputOptions& options)
      : window_(window),
        options_(options),
        family_(options.format->family),
        context_({.zone = TimeZone::load_or_local(options.timezone),
                  .csv_delimiter = options.csv_delimiter,
                  .decimal_comma = options.decimal_comma,
                  .day_first = options.day_first,
                  .limits = options.limits}) {}

  TextLayout find() && {
    read_preamble();
    family_ == Family::json_each_row || family_ == Family::json ? find_for_objects() : find_for_lists();
    while (layout_.contexts.size() < layout_.schema.size()) layout_.contexts.push_back(context_);
    return std::move(layout_);
  }

 private:
  // The start of the file.

  void read_preamble() {
    constexpr std::size_t enough_for_a_header = std::size_t{64} << 10;
    window_.fill(options_.structure ? enough_for_a_header : Sample::most_bytes);
    std::string_view text = window_.bytes();
    if (text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos) line_end_ = '\r';
    window_.count_lines(line_end_);
    // With a structure, these may be the first bytes of a String.
    if (!options_.structure || text.substr(2, 2).find('\0') != std::string_view::npos) refuse_utf16(text);
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    // The line by which a CSV file tells Excel its delimiter.
    if (family_ == Family::csv && text.starts_with("sep=") && text.size() > 5 && (text[5] == '\r' || text[5] == '\n')) {
      context_.settings.csv_delimiter = text[4];
      text.remove_prefix(text.substr(5).starts_with("\r\n") ? 7 : 6);
    }
    window_.keep(text);
  }

  static void refuse_utf16(std::string_view text) {
    if (!text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff")) return;
    fail(ErrorCode::unsupported,
         "the text is in UTF-16; save it as UTF-8, or pipe it through iconv -f UTF-16 -t UTF-8");
  }

  /// With a header and a row of data, if the input has them, however long they are.
  template <typename MakeSplitter>
  Sample take_sample(MakeSplitter&& make_splitter) {
    for (std::size_t size = 0;;) {
      Sample sample(window_, make_splitter());
      if (sample.head().size() >= 3 || sample.fault() || window_.bytes().size() == size) return sample;
      size = window_.bytes().size();
      if (sample.head().empty()) window_.check_row_size(trimmed(window_.bytes()).size());
      if (size > 3 * options_.limits.max_line_bytes) return sample;
      window_.fill(2 * size);
    }
  }

  [[noreturn]] void fail_at_line(const char* at, const Error& error) const { throw window_.error_at(at, error); }

  /// For an input in which no row could be found.
  void expect_nothing(const Sample& sample) {
    if (sample.fault()) fail_at_line(sample.fault()->at, sample.fault()->error);
    if (!window_.is_last() || window_.bytes().find_first_of("\"'{(") == std::string_view::npos) return;
    fail(ErrorCode::truncated,
         "the input ends inside its first row; it is cut short, or a quote or bracket is not closed");
  }

  // Rows with keys.

  void find_for_objects() {
    if (family_ == Family::json) refuse_result_document();
    layout_.schema = options_.structure ? *options_.structure : infer_from_objects();
    layout_.columns = in_order(layout_.schema.size());
    const auto place_of = [names = ColumnNames(layout_.schema),
                           skip = options_.skip_unknown_columns](std::string_view key) {
      const std::size_t column = names.find(key);
      if (column == no_column && !skip) names.fail_unknown(key);
      return column;
    };
    layout_.splitter = object_splitter(place_of, layout_.schema.size(), options_.limits);
  }

  /// A `.json` file is taken for rows, unless it is in the format that ClickHouse calls JSON.
  void refuse_result_document() const {
    parse::Scanner in(window_.bytes(), Form::json, options_.limits.max_depth);
    if (Token key; in.accept('{') && in.key(key) && key.text == "meta" && in.peek() == '[') {
      fail(ErrorCode::unsupported,
           "the format JSON, with \"meta\" and \"data\", can only be written; export the rows as JSONEachRow");
    }
  }

  Schema infer_from_objects() {
    std::vector<std::string> names;
    std::map<std::string, std::size_t, std::less<>> places;
    const auto place_of = [&](std::string_view key) {
      if (const auto known = places.find(key); known != places.end()) return known->second;
      if (names.size() == most_inferred_keys) {
        fail(ErrorCode::unsupported, "the rows have over {} different keys; pass --structure", most_inferred_keys);
      }
      return places[names.emplace_back(key)] = places.size();
    };
    const Sample sample = take_sample([&] { return object_splitter(place_of, 0, options_.limits); });
    if (sample.head().empty()) expect_nothing(sample);
    sample.for_each_row(0, [&](const Row& row) {
      while (layout_.guesses.size() < row.size()) add_inferred_column();
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (row[i].form != Form::absent) layout_.guesses[i].add(row[i]);
      }
    });
    return inferred_schema(names);
  }

  void add_inferred_column() {
    parse::Context& context = layout_.contexts.emplace_back(context_);
    context.settings.strict = true;
    layout_.guesses.emplace_back(Guess::For::column, context);
  }

  Schema inferred_schema(const std::vector<std::string>& names) const {
    std::vector<Field> fields;
    for (std::size_t i = 0; i < layout_.guesses.size(); ++i) fields.push_back({names[i], layout_.guesses[i].type()});
    return Schema(std::move(fields));
  }

  // Rows whose values are known by their place.

  std::unique_ptr<Splitter> make_splitter(std::vector<Type> types = {}) const {
    if (family_ == Family::csv) return csv_splitter(context_.settings.csv_delimiter, std::move(types));
    return is_delimited(family_) ? tsv_splitter(family_ == Family::tsv_raw, line_end_)
                                 : list_splitter(family_, options_.limits);
  }

  void find_for_lists() {
    const Sample sample = take_sample([this] { return make_splitter(); });
    if (is_delimited(family_)) check_separator(sample);
    if (sample.head().empty()) {
      expect_nothing(sample);
      layout_.schema = options_.structure.value_or(Schema());
      layout_.columns = in_order(layout_.schema.size());
    } else {
      if (is_delimited(family_)) check_for_title(sample);
      read_header(sample);
    }
    std::vector<Type> types;
    if (layout_.guesses.empty()) {
      for (const std::size_t column : layout_.columns)
        types.push_back(column == no_column ? Type() : layout_.schema[column].type);
    }
    if (std::ranges::none_of(types, parse::CsvScanner::spreads)) types.clear();
    layout_.splitter = make_splitter(std::move(types));
  }

  void read_header(const Sample& sample) {
    const std::span<const Sample::Line> head = sample.head();
    const Header header = options_.format->header == Header::none && is_delimited(family_) ? detect_header(sample)
                                                                                           : options_.format->header;
    const std::size_t header_rows = header == Header::none ? 0 : header == Header::names ? 1 : 2;
    if (head.size() < header_rows) {
      if (sample.fault()) fail_at_line(sample.fault()->at, sample.fault()->error);
      fail(ErrorCode::truncated, "expected a line of types after the names, found the end of the input");
    }
    const Row& first = head[0].row;
    std::vector<std::string> names(first.size());
    if (header != Header::none)
      names = texts_of(std::span(first).first(std::max<std::size_t>(without_padding(first), 1)));
    layout_.padding = first.size() - names.size();

    if (options_.structure) {
      layout_.schema = *options_.structure;
      header == Header::none ? take_columns_in_order(first) : match_columns(std::move(names), head[0]);
    } else {
      layout_.schema = header == Header::names_and_types ? typed_schema(names, head[1])
                                                         : infer_from_lists(sample, header_rows, std::move(names));
      layout_.columns = in_order(layout_.schema.size());
    }
    if (header_rows == 0) return;
    const std::string_view last_line = head[header_rows - 1].text;
    window_.keep(window_.bytes().substr(last_line.data() + last_line.size() - window_.bytes().data()));
  }

  void take_columns_in_order(const Row& first) {
    const Schema& schema = layout_.schema;
    layout_.columns = in_order(schema.size());
    const bool spreads =
        family_ == Family::csv && std::ranges::any_of(schema, parse::CsvScanner::spreads, &Field::type);
    if (!spreads && first.size() > schema.size() && without_padding(first) <= schema.size()) {
      layout_.padding = first.size() - schema.size();
    }
  }

  void match_columns(std::vector<std::string> names, const Sample::Line& line) {
    if (family_ == Family::csv) names = join_tuple_names(std::move(names), layout_.schema);
    try {
      layout_.columns = ColumnNames(layout_.schema).match(names, options_.skip_unknown_columns);
    } catch (const Error& error) {
      fail_at_line(line.text.data(), error);
    }
  }

  Schema typed_schema(const std::vector<std::string>& names, const Sample::Line& line) const {
    std::vector<Field> fields;
    try {
      const std::vector<std::string> types = texts_of(std::span(line.row).first(without_padding(line.row)));
      if (types.size() != names.size())
        fail(ErrorCode::corrupt, "expected {} types, found {}", names.size(), types.size());
      for (std::size_t i = 0; i < names.size(); ++i)
        fields.push_back({names[i], Type::parse(types[i], options_.limits)});
    } catch (const Error& error) {
      fail_at_line(line.text.data(), error);
    }
    return Schema(std::move(fields));
  }

  // Inference.

  /// Calls `visit(place, token)` for the values of the rows that are as wide as `head()[first]`.
  template <typename Visit>
  static void for_each_value(const Sample& sample, std::size_t first, std::size_t width, Visit&& visit) {
    // Quotes mark a string, unless the file has them around everything.
    bool has_bare = false;
    sample.for_each_row(
        first, [&](const Row& row) { has_bare = has_bare || std::ranges::count(row, Form::field, &Token::form) != 0; });
    sample.for_each_row(first, [&](const Row& row) {
      for (std::size_t place = 0; row.size() == width && place < width; ++place) {
        Token token = row[place];
        if (!has_bare && token.form == Form::quoted_field) token.form = Form::field;
        visit(place, token);
      }
    });
  }

  Schema infer_from_lists(const Sample& sample, std::size_t first, std::vector<std::string> names) {
    const std::size_t width = names.size() + layout_.padding;
    std::vector<Guess>& guesses = layout_.guesses;
    for (std::size_t i = 0; i < names.size(); ++i) {
      names[i] = trimmed(names[i]).empty() ? fmt::format("c{}", i + 1) : std::string(trimmed(names[i]));
      add_inferred_column();
    }
    const auto guess_all = [&] {
      for_each_value(sample, first, width, [&](std::size_t place, const Token& token) {
        if (place < guesses.size()) guesses[place].add(token);
      });
    };
    guess_all();
    if (!options_.day_first &&
        std::ranges::any_of(guesses, [](const Guess& guess) { return guess.day_first().has_value(); })) {
      for (std::size_t i = 0; i < guesses.size(); ++i) {
        layout_.contexts[i].settings.day_first = guesses[i].day_first();
        guesses[i] = Guess(Guess::For::column, layout_.contexts[i]);
      }
      guess_all();
    }
    Schema schema = inferred_schema(names);
    for (std::size_t i = 0; i < guesses.size(); ++i) {
      if (guesses[i].doubt() == parse::Problem::none) continue;
      for_each_value(sample, first, width, [&](std::size_t place, const Token& token) {
        if (place == i) check_value(token, schema, i);
      });
    }
    return schema;
  }

  void check_value(const Token& token, const Schema& schema, std::size_t column) {
    Guess alone(Guess::For::column, layout_.contexts[column]);
    alone.add(token);
    if (alone.doubt() == parse::Problem::none) return;
    fail_at_line(token.text.data(),
                 {ErrorCode::type_mismatch,
                  fmt::format("cannot tell the type of {}{}. To keep it as text, pass {}", excerpt(token.text),
                              parse::explain(alone.doubt()), structure_option(schema)),
                  {.column = schema[column].name}});
  }

  // Telling a header from data, as ClickHouse does when the format does not say.

  Header detect_header(const Sample& sample) {
    const std::span<const Sample::Line> head = sample.head();
    const bool typed = head.size() > 1 && without_padding(head[1].row) == without_padding(head[0].row) &&
                       is_line_of_types(head[1].row);
    if (options_.structure ? !names_columns(head[0].row) : !typed && !stands_out_as_names(sample, 0))
      return Header::none;
    return typed ? Header::names_and_types : Header::names;
  }

  bool is_line_of_types(const Row& row) const {
    return std::ranges::all_of(texts_of(std::span(row).first(without_padding(row))), [this](const std::string& text) {
      try {
        return Type::parse(text, options_.limits).name() == text;  // Aliases such as "text" are too like data.
      } catch (const Error&) {
        return false;
      }
    });
  }

  /// Whether most of a row is names from the structure, or it has all of them.
  bool names_columns(const Row& row) const {
    const Schema& structure = *options_.structure;
    const std::vector<std::string> names =
        join_tuple_names(texts_of(std::span(row).first(without_padding(row))), structure);
    const ColumnNames columns(structure);
    std::set<std::size_t> found;
    for (const std::string& name : names) found.insert(columns.find(name));
    found.erase(no_column);
    return found.size() == structure.size() ||
           (2 * found.size() >= names.size() && found.size() + 1 >= names.size() && !found.empty() &&
            names.size() != 2) ||
           2 * found.size() > names.size();
  }

  /// Whether a row is all text, above a column that is not. The first name may be missing, as that of an index is.
  bool stands_out_as_names(const Sample& sample, std::size_t index) {
    const Row& row = sample.head()[index].row;
    const auto is_text = [](const Guess& guess) {
      return guess.doubt() == parse::Problem::none && types::unwrapped(guess.type()).kind() == TypeKind::string;
    };
    for (std::size_t place = 0; place < without_padding(row); ++place) {
      Guess name(Guess::For::column, context_);
      name.add({row[place].text, Form::field});
      if (row[place].form == Form::null || !is_text(name) || (place != 0 && is_empty(row[place]))) return false;
    }
    std::vector<Guess> below(row.size(), Guess(Guess::For::column, context_));
    for_each_value(sample, index + 1, row.size(), [&](std::size_t place, const Token& token) {
      if (token.text != row[place].text) below[place].add(token);  // Files that were joined repeat their header.
    });
    for (std::size_t place = 0; place < row.size(); ++place) {
      if (is_text(below[place])) continue;
      if (!is_empty(row[place])) return true;
    }
    return false;
  }

  // What else a file can have wrong.

  /// The number of fields that all of the first rows have, or 0.
  static std::size_t common_width(const Sample& sample) {
    const std::span<const Sample::Line> head = sample.head();
    const auto differs = [&](const Sample::Line& line) { return line.row.size() != head[0].row.size(); };
    return head.empty() || sample.fault() || std::ranges::any_of(head, differs) ? 0 : head[0].row.size();
  }

  void check_separator(const Sample& sample) {
    const std::size_t width = common_width(sample);
    if (options_.structure ? options_.structure->size() == 1 || width > 1 : width > 0 && has_typed_column(sample))
      return;
    const char own = family_ == Family::csv ? context_.settings.csv_delimiter : '\t';
    for (const char other : {'\t', ';', ',', '|'}) {
      const Sample alternative(window_, csv_splitter(other));
      const std::size_t first_width = sample.head().empty() ? 0 : sample.head()[0].row.size();
      if (other == own || common_width(alternative) <= std::max<std::size_t>(first_width, 1)) continue;
      if (options_.structure && common_width(alternative) < options_.structure->size() &&
          !names_columns(alternative.head()[0].row))
        continue;
      if (options_.structure && first_width >= options_.structure->size()) return;
      fail(ErrorCode::corrupt, "expected {} between fields, but the separator seems to be {}; pass {}{}",
           excerpt({&own, 1}), excerpt({&other, 1}),
           other == '\t'
               ? "--input-format TSV"
               : fmt::format("{}--delimiter '{}'", family_ == Family::csv ? "" : "--input-format CSV ", other),
           options_.structure ? "" : ", or --structure if that is part of the data");
    }
  }

  /// Whether the rows make sense as they are cut: they have a line of types, or none of their columns is mere text.
  bool has_typed_column(const Sample& sample) {
    const std::span<const Sample::Line> head = sample.head();
    if (head.size() > 1 && is_line_of_types(head[1].row)) return true;
    return std::ranges::all_of(head.back().row, [this](const Token& token) {
      Guess guess(Guess::For::column, context_);
      guess.add(token);
      return types::unwrapped(guess.type()).kind() != TypeKind::string;
    });
  }

  /// A title has fewer values than the table below it, even if a spreadsheet gave it as many delimiters.
  void check_for_title(const Sample& sample) {
    const std::span<const Sample::Line> head = sample.head();
    const auto values_in = [](const Sample::Line& line) {
      return line.row.size() - std::ranges::count_if(line.row, is_empty);
    };
    if (options_.structure && names_columns(head[0].row)) return;
    const auto widest = std::ranges::max_element(head, {}, values_in);
    const auto index = static_cast<std::size_t>(widest - head.begin());
    if (index == 0) return;
    if (options_.structure) {
      if (!names_columns(widest->row)) return;
    } else {
      const auto as_wide = [&](const Sample::Line& line) { return line.row.size() == widest->row.size(); };
      const bool narrower = head[0].row.size() == 1 && !as_wide(head[0]) && std::all_of(widest, head.end(), as_wide);
      if (head.size() > 1 && is_line_of_types(head[1].row) && as_wide(head[0])) return;
      if (!narrower && !stands_out_as_names(sample, index)) return;
    }
    const std::uint64_t line = *window_.error_at(widest->text.data(), Error(ErrorCode::corrupt, "")).location().line;
    fail_at_line(
        head[0].text.data(),
        {ErrorCode::corrupt,
         fmt::format("{} seems to be a title above a table that starts on line {}; remove the lines before that, as "
                     "tail -n +{} does",
                     excerpt(trimmed(head[0].text)), line, line)});
  }

  Window& window_;
  const InputOptions& options_;
  Family family_;
  parse::Context context_;
  char line_end_ = '\n';
  TextLayout layout_;
};

}  // namespace

TextLayout find_layout(Window& window, const InputOptions& options) { return LayoutFinder(window, options).find(); }

std::string structure_option(const Schema& schema) {
  std::string option = "--structure '";
  for (const char c : schema.to_string()) option += c == '\'' ? "'\\''" : std::string(1, c);
  return option + '\'';
}

}  // namespace colwire::formats
