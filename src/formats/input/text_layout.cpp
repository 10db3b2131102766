#include "formats/input/text_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/budget.hpp"
#include "base/fail.hpp"
#include "formats/input/column_names.hpp"
#include "formats/input/document.hpp"
#include "formats/input/head.hpp"
#include "formats/input/preamble.hpp"
#include "formats/input/renaming.hpp"
#include "formats/input/table_search.hpp"
#include "types/kind_table.hpp"
#include "types/schema_limits.hpp"

namespace colwire::formats {
namespace {

constexpr std::size_t most_inferred_keys = 10'000;
constexpr std::size_t enough_for_a_header = std::size_t{64} << 10;

/// For a column that has none: `c3` for the third, unless that is taken.
std::string invented_name(std::size_t place, const std::set<std::string>& taken) {
  std::string name = fmt::format("c{}", place + 1);
  while (taken.contains(name)) name += '_';
  return name;
}

std::vector<std::string> without_empty_names(std::vector<std::string> names) {
  std::set<std::string> taken;
  std::ranges::copy_if(names, std::inserter(taken, taken.end()),
                       [](const std::string& name) { return name.starts_with('c'); });
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (names[place].empty()) names[place] = invented_name(place, taken);
  }
  return names;
}

bool has_bare_float(const Type& type) {
  if (type.layout() == Layout::nullable && type.child(0).children().empty()) return false;
  return is_float(type.kind()) || std::ranges::any_of(type.children(), has_bare_float);
}

class LayoutFinder {
 public:
  LayoutFinder(Window& window, const InputOptions& options, FormatIs format_is)
      : window_(window),
        options_(options),
        format_is_(format_is),
        layout_{.family = options.format->family,
                .settings = {.zone = TimeZone::load_or_local(options.timezone),
                             .csv_delimiter = options.csv_delimiter,
                             .decimal_comma = options.decimal_comma,
                             .day_first = options.day_first,
                             .limits = options.limits,
                             .round = options.round,
                             .truncate_times = options.truncate_times,
                             .null = options.null,
                             .thousands = options.thousands,
                             .date_format = options.date_format,
                             .exact = options.exact},
                .schema = options.structure.value_or(Schema())} {}

  TextLayout find() && {
    preamble_ = read_preamble(window_, options_, sample_bytes());
    layout_.settings.csv_delimiter = preamble_.delimiter.value_or(options_.csv_delimiter);
    layout_.line_end = preamble_.line_end;
    const bool is_document = layout_.family == Family::json && starts_document(window_.bytes());
    if (is_document || layout_.family == Family::json_compact) {
      find_for_document();
    } else {
      has_keys() ? find_for_objects() : find_for_lists();
    }
    if (layout_.inference) check_inferred_types();
    return std::move(layout_);
  }

 private:
  bool has_keys() const { return layout_.family == Family::json_each_row || layout_.family == Family::json; }
  std::size_t sample_bytes() const { return options_.structure ? enough_for_a_header : Inference::most_bytes; }

  void check_inferred_types() const {
    for (const Field& field : layout_.schema) {
      try {
        types::check_readable(field.type, options_.limits);
      } catch (const Error& error) {
        throw error.within({.column = field.name});
      }
    }
  }

  /// The rows after one that the reader will pass over count too. A first line is never passed over here, unless
  /// it is an object: it may be the header.
  Sample sample_by(std::unique_ptr<Splitter> splitter) const {
    if (options_.max_errors == 0) return {window_, std::move(splitter)};
    const auto find_broken = [this](std::string_view text, const Error& error) {
      const bool is_first = trimmed({window_.bytes().data(), text.data()}).empty();
      if (is_first && !has_keys()) return BrokenRow();
      return find_broken_row(text, window_.is_last(), layout_.family, error, options_.limits);
    };
    return {window_, std::move(splitter), nullptr, find_broken};
  }

  /// With the lines of a header and a row of data, if the input has them, however long they are.
  template <typename MakeSplitter>
  Sample take_sample(MakeSplitter&& make_splitter) {
    // Without a header, empty lines may be rows, and then none can be dropped.
    const bool needs_a_row = options_.format->header != Header::none || (!options_.structure && !layout_.has_lines());
    while (true) {
      Sample sample = sample_by(make_splitter());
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
    layout_.row_splitter = [places = KeyPlaces{place_of, is_group, rename_}](const TextLayout& layout) {
      return object_splitter(places, layout.schema.size(), layout.settings.limits);
    };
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
      return object_splitter({place_of, is_group, rename_}, layout_.schema.size(), options_.limits);
    });
    sample.for_each_row(0, Inference::most_rows, [](const Row& /*row*/) {});
    layout_.schema = all.without_unnamed(options_, std::vector(named.begin(), named.end()));
  }

  /// "meta" serves as a header of names and types does.
  void find_for_document() {
    const DocumentHead head = read_document_head(window_, options_.limits);
    layout_.is_document = true;
    layout_.family = head.is_compact ? Family::json_compact_each_row : Family::json_each_row;
    layout_.row_splitter = splitter_for_document(head);
    if (head.names.empty()) return pass_document_without_columns();

    const std::vector<Type> types = parse_types(head.types);
    if (options_.structure) {
      match_structure(renamed(head.names, options_));
    } else {
      set_columns(renamed(without_empty_names(head.names), options_), types);
      layout_.columns = in_order(types.size());
    }
    for (std::size_t place = 0; place < types.size(); ++place) {
      if (has_bare_float(types[place])) layout_.with_bare_floats.insert(layout_.columns[place]);
    }
  }

  /// What a server writes for a query that fails before it has a result.
  void pass_document_without_columns() {
    if (!window_.bytes().starts_with(']')) fail(ErrorCode::corrupt, R"(the document has rows, but "meta" is empty)");
    read_document_tail(window_, options_.limits);
    layout_.is_document = false;
  }

  static decltype(TextLayout::row_splitter) splitter_for_document(const DocumentHead& head) {
    if (head.is_compact) {
      return [](const TextLayout& layout) { return document_splitter(layout.make_splitter(), '['); };
    }
    // A name that "meta" repeats is repeated in each row.
    std::map<std::string, std::vector<std::size_t>, std::less<>> places;
    for (std::size_t place = 0; place < head.names.size(); ++place) places[head.names[place]].push_back(place);
    return [places = std::move(places)](const TextLayout& layout) {
      const auto place_of = [&places](std::string_view key) {
        const auto found = places.find(key);
        if (found == places.end()) fail(ErrorCode::corrupt, R"(the key {} is not in "meta")", excerpt(key));
        return found->second.front();
      };
      const auto next_place = [&places](std::string_view key, std::size_t place) {
        const std::vector<std::size_t>& all = places.find(key)->second;
        const auto next = std::ranges::upper_bound(all, place);
        return next != all.end() ? *next : no_column;
      };
      const KeyPlaces keys{.place_of = place_of, .next_place = next_place};
      return document_splitter(object_splitter(keys, layout.columns.size(), layout.settings.limits), '{');
    };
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

    const std::vector<std::string> keys = layout_.inference->names();
    layout_.inference->set_names(renamed(without_empty_names(keys), options_));
    layout_.schema = layout_.inference->schema();
    for (std::size_t column = 0; column < keys.size(); ++column) rename_[keys[column]] = layout_.schema[column].name;
  }

  Sample sample_of_lists() {
    return take_sample([this] { return layout_.make_splitter(); });
  }

  void find_for_lists() {
    if (layout_.has_lines())
      find_table(window_, options_, format_is_, preamble_, layout_, [this] { return sample_of_lists(); });
    const Sample sample = sample_of_lists();
    layout_.header = options_.format->header;
    if (layout_.has_lines() && !sample.head().empty()) {
      parse::Context context(layout_.settings);
      const Head head(sample, options_, format_is_, context);
      if (layout_.header == Header::none) layout_.header = head.header();
      report_doubts(head, sample.head()[0].text.data());
    }
    find_columns(sample, layout_.header);
    layout_.row_splitter = [types = spreading_types()](const TextLayout& layout) {
      return layout.make_splitter(types);
    };
  }

  void report_doubts(const Head& head, const char* first_line) const {
    const bool warns = format_is_ == FormatIs::guessed && options_.on_warning;
    if (!options_.on_doubt && !warns) return;
    const auto report = [&](const char* at, const Error& doubt) {
      if (options_.on_doubt) options_.on_doubt(doubt.what());
      if (warns) options_.on_warning(window_.error_at(at, doubt));
    };
    if (layout_.header == Header::none && head.may_be_names()) {
      const Error doubt(ErrorCode::type_mismatch, "the first line is read as a row, but may be a header");
      const std::string format = Format{layout_.family_to_name(options_)}.name();
      report(
          first_line,
          doubt.with({"if it is a row", "format", format}).with({"if it is a header", "format", format + "WithNames"}));
    }
    if (const std::string_view field = head.field_with_odd_escape(); !field.empty()) {
      const Error doubt(ErrorCode::type_mismatch,
                        fmt::format("backslashes are read as escapes, but those in {} may be text", excerpt(field)));
      report(field.data(), doubt.with({"for escapes", "format", "TSV"}).with({"for text", "format", "TSVRaw"}));
    }
  }

  void find_columns(const Sample& sample, Header header) {
    const std::span<const Sample::Line> lines = sample.head();
    const std::size_t header_lines = header == Header::none ? 0 : header == Header::names ? 1 : 2;
    if (header == Header::none) layout_.schema = positional_columns(options_);
    layout_.columns = in_order(layout_.schema.size());
    if (options_.structure && header == Header::none) return allow_padding(sample);
    if (lines.empty()) return header == Header::none ? find_for_empty_lines(sample) : expect_end(sample);
    if (lines.size() < header_lines) {
      expect_end(sample);
      fail(ErrorCode::truncated, "expected a line of types after the names, found none");
    }

    const Row& first = lines[0].row;
    std::vector<std::string> names =
        header == Header::none ? std::vector<std::string>(first.size()) : header_texts(first);
    if (options_.structure) {
      layout_.padding = first.size() - names.size();
      on_line(lines[0], [&] { match_structure(renamed(names, options_)); });
    } else if (header == Header::names_and_types) {
      const std::vector<std::string> types = header_texts(lines[1].row);
      names.resize(std::clamp(types.size(), names.size(), first.size()));
      on_line(lines[1], [&] { read_types(renamed(without_empty_names(names), options_), types); });
    } else {
      infer_from_lists(sample, header_lines, first.size(), std::move(names));
    }
    if (!options_.structure) {
      layout_.columns = in_order(layout_.schema.size());
      layout_.padding = first.size() - layout_.schema.size();
    }
    if (header_lines == 0) return;
    const std::string_view last = lines[header_lines - 1].text;
    layout_.header_text.assign(lines[0].text.data(), last.data() + last.size());
    window_.keep(window_.bytes().substr(last.data() + last.size() - window_.bytes().data()));
  }

  /// Lines with no values are still rows of CSV or TSV, and the first tells how many columns they have.
  void find_for_empty_lines(const Sample& sample) {
    std::string_view text = window_.bytes();
    Row row;
    if (!layout_.has_lines() || sample.fault() || !layout_.make_splitter()->split(text, window_.is_last(), row) ||
        !is_empty_line(row)) {
      return expect_end(sample);
    }
    infer_from_lists(sample, 0, row.size(), std::vector<std::string>(row.size()));
    layout_.columns = in_order(row.size());
  }

  void infer_from_lists(const Sample& sample, std::size_t first, std::size_t width, std::vector<std::string> names) {
    // A delimiter at the end of the header starts a column only if some row has a value there.
    if (names.size() < width) {
      sample.for_each_value(first, Inference::most_rows, width, [&](std::size_t place, const parse::Token& token) {
        if (place >= names.size() && !is_empty(token)) names.resize(place + 1);
      });
    }
    for (std::string& name : names) name = std::string(trimmed(name));
    layout_.inference = std::make_unique<Inference>(layout_.settings);
    layout_.inference->add_lists(sample, first, width, renamed(without_empty_names(std::move(names)), options_));
    layout_.schema = layout_.inference->schema();
    if (!options_.on_warning) return;
    for (const Error& doubt : layout_.inference->doubts()) {
      const bool is_wanted =
          options_.columns.empty() || std::ranges::count(options_.columns, doubt.location().column) != 0;
      if (is_wanted) options_.on_warning(doubt);
    }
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
    // So that the structure which was inferred from a file suits it.
    const std::vector<std::string> invented = without_empty_names(names);
    for (std::size_t place = 0; place < names.size(); ++place) {
      if (all.find(names[place]) == no_column && all.find(invented[place]) != no_column) names[place] = invented[place];
    }
    if (layout_.family == Family::csv) names = all.join_tuples(std::move(names));
    layout_.schema = all.without_unnamed(options_, names);
    layout_.columns = ColumnNames(layout_.schema).match(names, options_.skip_unknown_columns);
  }

  void read_types(const std::vector<std::string>& names, const std::vector<std::string>& types) {
    if (types.size() != names.size())
      fail(ErrorCode::corrupt, "expected {} types, found {}", names.size(), types.size());
    set_columns(names, parse_types(types));
  }

  std::vector<Type> parse_types(const std::vector<std::string>& texts) const {
    Budget budget(options_.limits.max_block_bytes);
    const Budget::Scope scope(budget);
    std::vector<Type> types;
    types.reserve(texts.size());
    for (const std::string& text : texts) types.push_back(Type::parse(text, options_.limits));
    return types;
  }

  void set_columns(const std::vector<std::string>& names, const std::vector<Type>& types) {
    std::vector<Field> fields;
    for (std::size_t i = 0; i < names.size(); ++i) fields.push_back({names[i], types[i]});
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
  FormatIs format_is_;
  TextLayout layout_;
  Preamble preamble_;
  std::map<std::string, std::string> rename_ = options_.rename;  // For the keys of JSON.
};

}  // namespace

parse::Settings TextLayout::settings_of(std::size_t column) const {
  parse::Settings own = inference ? inference->settings(column) : settings;
  own.null_is_nan = with_bare_floats.contains(column);
  return own;
}

std::unique_ptr<Splitter> TextLayout::make_splitter(std::vector<Type> types) const {
  if (!has_lines()) return list_splitter(family, settings.limits);
  std::unique_ptr<Splitter> fields = family == Family::csv
                                         ? csv_splitter(settings.csv_delimiter, settings.limits, std::move(types))
                                         : tsv_splitter(family == Family::tsv_raw, line_end, settings.limits);
  return settings.null ? with_null(std::move(fields), *settings.null) : std::move(fields);
}

std::optional<std::size_t> TextLayout::guess_row_end(std::string_view text) const {
  constexpr int most_guesses = 1000;
  constexpr int rows_to_try = 4;
  const std::unique_ptr<Splitter> splitter = row_splitter(*this);
  const auto starts_with_rows = [&](std::string_view rest) {
    int count = 0;
    try {
      for (Row row; count < rows_to_try && splitter->split(rest, false, row); ++count) {
        if (row.size() < columns.size() || row.size() > columns.size() + padding) return false;
      }
    } catch (const Error&) {
      return false;
    }
    return count != 0;
  };
  std::size_t end = 0;
  for (int guess = 0; guess < most_guesses; ++guess) {
    end = text.find(has_lines() ? line_end : brackets().back(), end);
    if (end == std::string_view::npos) break;
    if (starts_with_rows(text.substr(++end))) return end;
  }
  return std::nullopt;
}

TextLayout find_layout(Window& window, const InputOptions& options, FormatIs format_is) {
  return LayoutFinder(window, options, format_is).find();
}

}  // namespace colwire::formats
