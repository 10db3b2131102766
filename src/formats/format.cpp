#include <colwire/formats.hpp>

#include <algorithm>
#include <array>
#include <vector>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "io/stream_codec.hpp"

namespace colwire::formats {
namespace {

constexpr std::string_view plain_text = "text/plain; charset=UTF-8";
constexpr std::string_view tab_separated = "text/tab-separated-values; charset=UTF-8";
constexpr std::string_view json_document = "application/json; charset=UTF-8";
constexpr std::string_view octets = "application/octet-stream";

struct FamilyInfo {
  std::array<std::string_view, 4> names;  // The first is the one we write.
  std::string_view content_type;
  bool has_headers = false;
};

/// In the order of `Family`.
constexpr std::array<FamilyInfo, 15> families{{
    {{"Native"}, octets},
    {{"Buffers"}, octets},
    {{"TSV", "TabSeparated"}, tab_separated, true},
    {{"TSVRaw", "TabSeparatedRaw", "Raw"}, tab_separated, true},
    {{"CSV"}, "text/csv; charset=UTF-8; header=absent", true},
    {{"JSONEachRow", "JSONLines", "NDJSON", "JSONL"}, "application/x-ndjson; charset=UTF-8"},
    {{"JSONCompactEachRow"}, plain_text, true},
    {{"JSON"}, json_document},
    {{"JSONCompact"}, json_document},
    {{"RowBinary"}, octets, true},
    {{"Values"}, plain_text},
    {{"RawBLOB"}, plain_text},
    {{"Null"}, plain_text},
    {{"Pretty", "PrettyCompact", "PrettyNoEscapes", "PrettyCompactNoEscapes"}, plain_text},
    {{"Vertical"}, plain_text},
}};
static_assert(families.size() == static_cast<std::size_t>(Family::vertical) + 1);

/// In the order of `Header`.
constexpr std::array<std::string_view, 3> header_suffixes{"", "WithNames", "WithNamesAndTypes"};

const FamilyInfo& info(Family family) { return families.at(static_cast<std::size_t>(family)); }
std::string_view suffix(Header header) { return header_suffixes.at(static_cast<std::size_t>(header)); }

bool is_called(const Format& format, std::string_view name) {
  return std::ranges::any_of(info(format.family).names, [&](std::string_view stem) {
    return !stem.empty() && equal_ignoring_case(name.substr(0, stem.size()), stem) &&
           equal_ignoring_case(name.substr(stem.size()), suffix(format.header));
  });
}

}  // namespace

std::span<const Format> Format::all() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> list;
    for (std::size_t i = 0; i < families.size(); ++i) {
      for (const Header form : {Header::none, Header::names, Header::names_and_types}) {
        if (form == Header::none || families[i].has_headers) list.push_back({Family(i), form});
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
  for (const FamilyInfo& family : families) {
    known += fmt::format("{}{}{}", known.empty() ? "" : ", ", family.names[0],
                         family.has_headers ? "[WithNames[AndTypes]]" : "");
  }
  fail(ErrorCode::invalid_argument, "unknown format {}; the formats are {}", excerpt(name), known);
}

std::optional<Format> Format::for_path(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  const auto is = [&](std::string_view other) { return equal_ignoring_case(extension, other); };
  if (stream_codec_of(path)) return for_path(path.stem());
  if (is(".bin")) return Format{Family::row_binary};
  if (is(".tab")) return Format{Family::tsv};
  constexpr std::array foreign{".parquet", ".orc", ".avro", ".arrow", ".feather", ".xlsx", ".xls", ".xml", ".zip"};
  if (std::ranges::any_of(foreign, is)) {
    throw Error(ErrorCode::unsupported,
                fmt::format("{} files are not supported; use .native, .csv, .tsv or .jsonl", extension),
                {.source = path});
  }
  // As in ClickHouse, the name of any format is an extension too.
  return extension.empty() ? std::nullopt : find(extension.substr(1));
}

std::string Format::name() const { return fmt::format("{}{}", info(family).names[0], suffix(header)); }

std::string_view Format::content_type() const {
  if (family == Family::csv && header != Header::none) return "text/csv; charset=UTF-8; header=present";
  return info(family).content_type;
}

bool Format::is_binary() const { return info(family).content_type == octets || family == Family::raw_blob; }

}  // namespace colwire::formats
