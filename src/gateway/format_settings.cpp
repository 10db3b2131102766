#include "gateway/format_settings.hpp"

#include <array>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "framing/json.hpp"
#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

using formats::Family;
using formats::Format;

constexpr auto delimiter_setting = "format_csv_delimiter";
constexpr auto binary_types_out = "output_format_native_encode_types_in_binary_format";
constexpr auto binary_types_in = "input_format_native_decode_types_in_binary_format";
constexpr auto json_as_string = "output_format_native_write_json_as_string";
constexpr auto flattened = "output_format_native_use_flattened_dynamic_and_json_serialization";
constexpr std::array<std::string_view, 5> implemented{delimiter_setting, binary_types_out, binary_types_in,
                                                      json_as_string, flattened};

// Values that ask for what colwire does anyway.
constexpr std::array<std::pair<std::string_view, std::string_view>, 17> usual_values{{
    {"bool_false_representation", "false"},
    {"bool_true_representation", "true"},
    {"date_time_output_format", "simple"},
    {"format_csv_null_representation", "\\N"},
    {"format_tsv_null_representation", "\\N"},
    {"input_format_defaults_for_omitted_fields", "1"},
    {"input_format_null_as_default", "1"},
    {"input_format_with_names_use_header", "1"},
    {"interval_output_format", "numeric"},
    {"output_format_csv_crlf_end_of_line", "0"},
    {"output_format_decimal_trailing_zeros", "0"},
    {"output_format_json_escape_forward_slashes", "1"},
    {"output_format_json_named_tuples_as_objects", "1"},
    {"output_format_json_quote_64bit_integers", "0"},
    {"output_format_json_quote_denormals", "0"},
    {"output_format_tsv_crlf_end_of_line", "0"},
    {"output_format_write_statistics", "1"},
}};

// What a family is called in the names of settings.
std::string_view setting_word(Family family) {
  switch (family) {
    case Family::native:
    case Family::buffers: return "native";
    case Family::tsv:
    case Family::tsv_raw: return "tsv";
    case Family::csv: return "csv";
    case Family::json_each_row:
    case Family::json_compact_each_row:
    case Family::json:
    case Family::json_compact: return "json";
    case Family::row_binary: return "binary";
    case Family::values: return "values";
    default: return "none";  // Pretty and Vertical are colwire's own.
  }
}

// `direction` is "input" or "output".
bool changes_format(std::string_view name, const Format& format, std::string_view direction) {
  const std::string stem = fmt::format("format_{}_", setting_word(format.family));
  if (name.starts_with(stem) || name.starts_with(fmt::format("{}_{}", direction, stem))) return true;
  const bool has_names = format.header != formats::Header::none;
  if (name == "input_format_with_names_use_header") return direction == "input" && has_names;
  if (format.is_binary() || format.family == Family::null) return false;
  if (name == "bool_true_representation" || name == "bool_false_representation") return true;
  if (direction == "input") {
    return name == "input_format_null_as_default" || name == "input_format_defaults_for_omitted_fields";
  }
  if (name == "output_format_write_statistics") return format.content_type().starts_with("application/json");
  return name.starts_with("date_time_output_format") || name.starts_with("date_time_64_output_format") ||
         name == "output_format_decimal_trailing_zeros" || name == "interval_output_format";
}

void check_format_settings(const QueryRequest& request, const Format& format, std::string_view direction) {
  for (const auto& setting : request.settings) {
    const std::pair<std::string_view, std::string_view> given = setting;
    if (changes_format(given.first, format, direction) && std::ranges::count(implemented, given.first) == 0 &&
        std::ranges::count(usual_values, given) == 0) {
      refuse(cause::unsupported, "the gateway's {} {} has no setting {}; leave it out, or ask the server directly",
             format.name(), direction, excerpt(given.first));
    }
  }
}

Format format_called(std::string_view name) try { return Format::parse(name); } catch (const Error& error) {
  refuse(cause::unknown_format, "{}", error.reason());
}

char delimiter_of(const QueryRequest& request) {
  const std::string text = request.text(delimiter_setting, ",");
  if (text == "\\t") return '\t';
  if (text.size() != 1) refuse(cause::bad_request, "expected one character as the delimiter, found {}", excerpt(text));
  return text.front();
}

bool is_utf8(std::string_view text) { return framing::to_valid_utf8(text) == text; }

[[noreturn]] void refuse_as_text(std::string_view what) {
  refuse(cause::bad_request, "JSONEachPacketString cannot carry {}, which may not be UTF-8; use JSONEachPacketBase64",
         what);
}

}  // namespace

formats::OutputOptions output_options(const QueryRequest& request) {
  constexpr std::string_view in_band = "WithProgress";
  const std::string_view name = request.format;
  const Framing framing = request.delivery.framing;
  const std::size_t stem = name.size() - std::min(name.size(), in_band.size());
  if (framing != Framing::none && equal_ignoring_case(name.substr(stem), in_band)) {
    refuse(cause::bad_request, "the format {} has its own progress, which framing sends as packets; use {}",
           excerpt(name), excerpt(name.substr(0, stem)));
  }
  const Format format = format_called(name);
  formats::OutputOptions options{.format = format};
  if (format.family == Family::csv) options.csv_delimiter = delimiter_of(request);
  if (framing == Framing::json_each_packet_string) {
    if (format.is_binary() || format.family == Family::tsv_raw) refuse_as_text("the format " + format.name());
    for (const auto& [setting, value] : request.settings) {
      if (changes_format(setting, format, "output") && !is_utf8(value)) refuse_as_text("this " + excerpt(setting));
    }
  }
  check_format_settings(request, format, "output");
  options.native.revision = std::min(request.number("client_protocol_version"), newest_revision);
  options.native.binary_types = request.flag(binary_types_out);
  options.native.json_as_string = request.flag(json_as_string);
  if (request.flag(flattened)) options.native.dynamic_layout = DynamicLayout::flattened;
  return options;
}

void check_header(const Schema& schema, const Format& format, Framing framing) {
  if (framing != Framing::json_each_packet_string || format.family == Family::null) return;
  const Family family = format.family;
  const bool bare_rows = family == Family::tsv || family == Family::csv || family == Family::values ||
                         family == Family::json_compact_each_row;
  const bool writes_names = !bare_rows || format.header != formats::Header::none;
  // JSON has the names of a tuple's elements as keys.
  const bool writes_types = format.header == formats::Header::names_and_types || setting_word(family) == "json";
  for (const Field& field : schema) {
    if (writes_names && !is_utf8(field.name)) refuse_as_text("the column name " + excerpt(field.name));
    if (writes_types && !is_utf8(field.type.name())) refuse_as_text("the type " + excerpt(field.type.name()));
  }
}

formats::InputOptions input_options(const QueryRequest& request) {
  const Format format = format_called(request.statement.format);
  check_format_settings(request, format, "input");
  formats::InputOptions options{.format = format};
  options.csv_delimiter = delimiter_of(request);
  options.skip_unknown_columns = request.flag("input_format_skip_unknown_fields");
  options.native.binary_types = request.flag(binary_types_in);
  return options;
}

}  // namespace colwire::gateway
