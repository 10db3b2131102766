#include "formats/input/table_search.hpp"

#include "base/fail.hpp"
#include "formats/input/column_names.hpp"
#include "formats/input/head.hpp"

namespace colwire::formats {
namespace {

class TableSearch {
 public:
  TableSearch(Window& window, const InputOptions& options, FormatIs format_is, const Preamble& preamble,
              TextLayout& layout, std::function<Sample()> take_sample)
      : window_(window),
        options_(options),
        format_is_(format_is),
        preamble_(preamble),
        layout_(layout),
        take_sample_(std::move(take_sample)),
        context_(layout.settings) {}

  void run() {
    if (layout_.family == Family::tsv && head_of(take_sample_()).is_quoted_like_csv()) cut_as_csv('\t');
    if (is_guessed_ && preamble_.delimiter) {
      const std::string reason =
          fmt::format("the first line is no row: it makes {} the separator", excerpt({&*preamble_.delimiter, 1}));
      if (options_.on_warning) options_.on_warning({ErrorCode::corrupt, reason, {.source = window_.name(), .line = 1}});
    }
    find_separator();
    pass_title();
  }

 private:
  Head head_of(const Sample& sample) { return {sample, options_, format_is_, context_}; }

  void warn(const char* at, const Error& warning) const {
    if (options_.on_warning) options_.on_warning(window_.error_at(at, warning));
  }

  void cut_as_csv(char delimiter) {
    layout_.family = Family::csv;
    layout_.settings.csv_delimiter = delimiter;
  }

  void find_separator() {
    if (options_.structure && positional_columns(options_).size() == 1) return;
    const char own = layout_.family == Family::csv ? layout_.settings.csv_delimiter : '\t';
    const bool may_choose = is_guessed_ && options_.csv_delimiter == ',' && !preamble_.delimiter;
    // A title hides the separator, but lines that make a table as they are have none to hide.
    const bool may_have_title = take_sample_().common_width() < 2 && may_choose;
    std::string others;
    bool is_certain = may_choose;
    for (const char other : usual_separators) {
      if (other == own) continue;
      const Sample cut(window_, csv_splitter(other, options_.limits));
      const Head cut_head = head_of(cut);
      const std::optional<Head::Title> title = may_have_title ? cut_head.title() : std::nullopt;
      const char* const table = title && title->is_certain ? title->table : nullptr;
      const Sample uncut(window_, layout_.make_splitter(), table);
      const Head head = head_of(uncut);
      if (!head.is_better_cut_by(own, other, table)) continue;
      others += other;
      // Between tabs, a backslash is an escape if the file is TSV, and text if it is CSV.
      if (head.is_table() || (other == '\t' && cut_head.has_backslash())) is_certain = false;
    }
    if (others.empty()) return;
    if (!is_certain || others.size() > 1) refuse_separator(own, others);
    cut_as_csv(others[0]);
    const std::string reason = fmt::format("the fields are cut at {}, not at {}", excerpt(others), excerpt({&own, 1}));
    warn(window_.bytes().data(), with_separator({ErrorCode::corrupt, reason}, own, others[0]));
  }

  static Error with_separator(const Error& error, char own, char other) {
    const Error as_csv = own == '\t' ? error.with({"to say that it is CSV", "format", "CSV"}) : error;
    return other == ',' && own == '\t' ? as_csv : as_csv.with({"to name the separator", "csv_delimiter", {other}});
  }

  [[noreturn]] void refuse_separator(char own, std::string_view others) const {
    std::string listed;
    for (const char other : others) listed += (listed.empty() ? "" : " or ") + excerpt({&other, 1});
    Error error(ErrorCode::corrupt, fmt::format("expected {} between fields, but the separator seems to be {}",
                                                excerpt({&own, 1}), listed));
    if (others[0] == '\t') error = error.with({"if it is TSV", "format", "TSV"});
    error = with_separator(error, own, others[0]);
    throw options_.structure ? error : error.with({"if it is part of the data", "structure"});
  }

  void pass_title() {
    const Sample sample = take_sample_();
    const std::optional<Head::Title> title = head_of(sample).title();
    if (!title) return;
    const std::uint64_t line = window_.line_of(title->table);
    const std::string shown = excerpt(title->first_line);
    const std::string skip_lines = std::to_string(line - 1);
    if (!is_guessed_ || !title->is_certain) {
      const Error error(ErrorCode::corrupt,
                        fmt::format("{} seems to be a title above a table that starts on line {}", shown, line));
      throw window_.error_at(title->first_line.data(), error.with({"to start there", "skip_lines", skip_lines}));
    }
    const Error notice(ErrorCode::corrupt,
                       fmt::format("{} is passed over as a title; the table starts on line {}", shown, line));
    warn(title->first_line.data(), notice.with({"to say so", "skip_lines", skip_lines}));
    window_.keep(window_.bytes().substr(title->table - window_.bytes().data()));
  }

  Window& window_;
  const InputOptions& options_;
  FormatIs format_is_;
  bool is_guessed_ = format_is_ == FormatIs::guessed;
  const Preamble& preamble_;
  TextLayout& layout_;
  std::function<Sample()> take_sample_;
  parse::Context context_;
};

}  // namespace

void find_table(Window& window, const InputOptions& options, FormatIs format_is, const Preamble& preamble,
                TextLayout& layout, std::function<Sample()> take_sample) {
  TableSearch(window, options, format_is, preamble, layout, std::move(take_sample)).run();
}

}  // namespace colwire::formats
