// The table of formats, and finding one by its name.

#include <colwire/formats.hpp>

#include <algorithm>
#include <array>
#include <vector>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "base/text_appender.hpp"
#include "formats/format_table.hpp"
#include "formats/input/document.hpp"
#include "io/stream_codec.hpp"

namespace colwire::formats {

Opener open_native, open_text, open_row_binary, open_arrow_file;
Creator create_native, create_lines, create_json_document, create_binary_rows, create_pretty, create_vertical,
    create_arrow_file;

namespace {

constexpr std::string_view plain_text = "text/plain; charset=UTF-8";
constexpr std::string_view tab_separated = "text/tab-separated-values; charset=UTF-8";
constexpr std::string_view json_document = "application/json; charset=UTF-8";
constexpr std::string_view octets = "application/octet-stream";

constexpr bool with_headers = true;

// clang-format off
constexpr auto families = std::to_array<FormatRow>({
    {Family::native, {"Native"}, {}, octets, "native", Types::carried, open_native, create_native},
    {Family::buffers, {"Buffers"}, {}, octets, "native", Types::given, open_native, create_native},
    {Family::tsv, {"TSV", "TabSeparated"}, {".tab"}, tab_separated, "tsv", Types::inferred, open_text, create_lines, with_headers},
    {Family::tsv_raw, {"TSVRaw", "TabSeparatedRaw", "Raw"}, {}, tab_separated, "tsv", Types::inferred, open_text, create_lines, with_headers},
    {Family::csv, {"CSV"}, {}, "text/csv; charset=UTF-8; header=absent", "csv", Types::inferred, open_text, create_lines, with_headers},
    {Family::json_each_row, {"JSONEachRow", "JSONLines", "NDJSON", "JSONL"}, {}, "application/x-ndjson; charset=UTF-8", "json", Types::inferred, open_text, create_lines},
    {Family::json_compact_each_row, {"JSONCompactEachRow"}, {}, plain_text, "json", Types::inferred, open_text, create_lines, with_headers},
    {Family::json, {"JSON"}, {}, json_document, "json", Types::inferred, open_text, create_json_document},
    {Family::json_compact, {"JSONCompact"}, {}, json_document, "json", Types::inferred, open_text, create_json_document},
    {Family::row_binary, {"RowBinary"}, {".bin"}, octets, "binary", Types::given, open_row_binary, create_binary_rows, with_headers},
    {Family::values, {"Values"}, {}, plain_text, "values", Types::inferred, open_text, create_lines},
    {Family::raw_blob, {"RawBLOB"}, {}, plain_text, "none", Types::given, nullptr, create_binary_rows},
    {Family::null, {"Null"}, {}, plain_text, "none", Types::given, nullptr, create_lines},
    {Family::pretty, {"Pretty", "PrettyCompact", "PrettyNoEscapes", "PrettyCompactNoEscapes"}, {}, plain_text, "pretty", Types::given, nullptr, create_pretty},
    {Family::vertical, {"Vertical"}, {}, plain_text, "pretty", Types::given, nullptr, create_vertical},
    {Family::parquet, {"Parquet"}, {}, octets, "parquet", Types::arrow, open_arrow_file, create_arrow_file},
    {Family::arrow, {"Arrow"}, {".feather", ".ipc"}, octets, "arrow", Types::arrow, open_arrow_file, create_arrow_file},
    {Family::arrow_stream, {"ArrowStream"}, {".arrows"}, octets, "arrow", Types::arrow, open_arrow_file, create_arrow_file},
});
// clang-format on

constexpr bool is_in_order_of_family() {
  return std::ranges::all_of(
      families, [](const FormatRow& row) { return &row == &families[static_cast<std::size_t>(row.family)]; });
}
static_assert(is_in_order_of_family());

/// Those that only a server reads and writes, by their extensions.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> server_formats{
    {{".avro", "Avro"}, {".orc", "ORC"}, {".xml", "XML"}}};

/// In the order of `Header`.
constexpr std::array<std::string_view, 3> header_suffixes{"", "WithNames", "WithNamesAndTypes"};

std::string_view suffix(Header header) { return header_suffixes.at(static_cast<std::size_t>(header)); }

bool is_called(const Format& format, std::string_view name) {
  return std::ranges::any_of(row_of(format.family).names, [&](std::string_view stem) {
    return !stem.empty() && equal_ignoring_case(name.substr(0, stem.size()), stem) &&
           equal_ignoring_case(name.substr(stem.size()), suffix(format.header));
  });
}

}  // namespace

const FormatRow& row_of(Family family) { return families.at(static_cast<std::size_t>(family)); }

std::optional<std::string_view> server_format_for(const std::filesystem::path& path) {
  if (stream_codec_of(path)) return server_format_for(path.stem());
  for (const auto& [extension, name] : server_formats) {
    if (equal_ignoring_case(path.extension().string(), extension)) return name;
  }
  return std::nullopt;
}

Format format_of_file(const std::optional<Format>& named, const std::filesystem::path& path) {
  return named ? *named : Format::for_path(path).value_or(Format{Family::native});
}

std::span<const Format> Format::all() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> list;
    for (const FormatRow& row : families) {
      for (const Header form : {Header::none, Header::names, Header::names_and_types}) {
        if (form == Header::none || row.has_headers) list.push_back({row.family, form});
      }
    }
    return list;
  }();
  return formats;
}

std::optional<Format> Format::find(std::string_view name) {
  for (const Format& format : all()) {
    if (is_called(format, name)) return format;
  }
  return std::nullopt;
}

Format Format::parse(std::string_view name) {
  if (const std::optional<Format> format = find(name)) return *format;
  std::string known;
  for (const FormatRow& family : families) {
    known += fmt::format("{}{}{}", known.empty() ? "" : ", ", family.names[0],
                         family.has_headers ? "[WithNames[AndTypes]]" : "");
  }
  fail(ErrorCode::invalid_argument, "unknown format {}; the formats are {}", excerpt(name), known);
}

std::optional<Format> Format::for_path(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  const auto is = [&](std::string_view other) { return equal_ignoring_case(extension, other); };
  if (stream_codec_of(path)) return for_path(path.stem());
  if (extension.empty()) return std::nullopt;
  for (const FormatRow& row : families) {
    if (std::ranges::any_of(row.extensions, is)) return Format{row.family};
  }
  const bool passes_through = server_format_for(path).has_value();
  if (passes_through || is(".xlsx") || is(".xls") || is(".zip")) {
    const std::string_view way_out =
        passes_through ? ", or have `query` or `insert` pass it to a server over HTTP" : "";
    throw Error(
        ErrorCode::unsupported,
        fmt::format("{} files are not supported; use .native, .parquet, .csv, .tsv or .jsonl{}", extension, way_out),
        {.source = path});
  }
  return find(extension.substr(1));  // As in ClickHouse, the name of any format is an extension too.
}

std::string Format::name() const { return fmt::format("{}{}", row_of(family).names[0], suffix(header)); }

std::string_view Format::content_type() const {
  if (family == Family::csv && header != Header::none) return "text/csv; charset=UTF-8; header=present";
  return row_of(family).content_type;
}

bool Format::is_binary() const { return row_of(family).content_type == octets || family == Family::raw_blob; }

bool Format::is_native() const { return row_of(family).open == open_native; }
bool Format::is_arrow() const { return row_of(family).types == Types::arrow; }

bool Format::has_types(std::string_view first_bytes) const {
  if (family == Family::json) return starts_document(PaddedString(first_bytes).view().view());
  return row_of(family).types == Types::carried || is_arrow() || family == Family::json_compact ||
         header == Header::names_and_types;
}

}  // namespace colwire::formats
