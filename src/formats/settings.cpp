// ClickHouse's format settings: which of them bear on a format, and what they mean for colwire's options.

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "formats/format_table.hpp"
#include "formats/option_table.hpp"

namespace colwire::formats {
namespace {

using SettingValue = std::pair<std::string_view, std::string_view>;

/// Values that ask for what colwire does anyway.
constexpr auto usual_setting_values = std::to_array<SettingValue>({
    {"bool_false_representation", "false"},
    {"bool_true_representation", "true"},
    {"date_time_64_output_format_cut_trailing_zeros_align_to_groups_of_thousands", "0"},
    {"date_time_input_format", "basic"},
    {"format_csv_allow_double_quotes", "1"},
    {"format_csv_allow_single_quotes", "0"},
    {"input_format_allow_errors_ratio", "0"},
    {"input_format_binary_decode_types_in_binary_format", "0"},
    {"input_format_binary_read_json_as_string", "0"},
    {"input_format_csv_allow_variable_number_of_columns", "0"},
    {"input_format_csv_empty_as_default", "1"},
    {"input_format_csv_trim_whitespaces", "1"},
    {"input_format_csv_use_default_on_bad_values", "0"},
    {"input_format_defaults_for_omitted_fields", "1"},
    {"input_format_import_nested_json", "1"},
    {"input_format_ipv4_default_on_conversion_error", "0"},
    {"input_format_ipv6_default_on_conversion_error", "0"},
    {"input_format_json_read_arrays_as_strings", "1"},
    {"input_format_json_read_bools_as_numbers", "1"},
    {"input_format_json_read_bools_as_strings", "1"},
    {"input_format_json_read_numbers_as_strings", "1"},
    {"input_format_json_read_objects_as_strings", "1"},
    {"input_format_native_allow_types_conversion", "1"},
    {"input_format_null_as_default", "1"},
    {"input_format_tsv_allow_variable_number_of_columns", "0"},
    {"input_format_tsv_crlf_end_of_line", "1"},
    {"input_format_with_names_use_header", "1"},
    {"input_format_with_types_use_header", "1"},
    {"interval_output_format", "numeric"},
    {"output_format_always_write_decimal_point_in_float_and_decimal", "0"},
    {"output_format_arrow_string_as_string", "1"},
    {"output_format_binary_encode_types_in_binary_format", "0"},
    {"output_format_binary_write_json_as_string", "0"},
    {"output_format_csv_header_serialize_tuple_into_separate_columns", "1"},
    {"output_format_csv_serialize_tuple_into_separate_columns", "1"},
    {"output_format_decimal_trailing_zeros", "0"},
    {"output_format_float_precision", "0"},
    {"output_format_json_array_of_rows", "0"},
    {"output_format_json_escape_forward_slashes", "1"},
    {"output_format_json_map_as_array_of_tuples", "0"},
    {"output_format_json_named_tuples_as_objects", "1"},
    {"output_format_json_pretty_print", "1"},
    {"output_format_json_skip_null_value_in_named_tuples", "0"},
    {"output_format_json_validate_utf8", "0"},
    {"output_format_native_use_flattened_dynamic_and_json_serialization", "0"},
    {"output_format_parquet_string_as_string", "1"},
    {"output_format_trim_fixed_string", "0"},
    {"output_format_values_escape_quote_with_quote", "0"},
    {"output_format_write_statistics", "1"},
});

/// What follows `format_` in the settings of one format, ours or not, and in those that only tune speed.
constexpr auto narrow_setting_words = std::to_array<std::string_view>(
    {"arrow", "avro",      "binary",  "bson",   "capn_proto", "compression", "csv",        "custom", "geojson",
     "image", "hive_text", "json",    "max",    "markdown",   "msgpack",     "mysql_dump", "native", "npy",
     "orc",   "parallel",  "parquet", "pretty", "protobuf",   "sql_insert",  "template",   "tsv",    "values"});

/// How a setting bears on a format.
enum class Bearing { none, general, changes_format };

/// `direction` is "input" or "output".
Bearing bearing_of(std::string_view name, const Format& format, std::string_view direction) {
  const std::string_view word = row_of(format.family).setting_word;
  const std::string stem = fmt::format("{}_format_", direction);
  if (name.starts_with(fmt::format("format_{}_", word)) || name.starts_with(fmt::format("{}{}_", stem, word))) {
    return word == "pretty" ? Bearing::general : Bearing::changes_format;
  }

  const bool is_input = direction == "input";
  const bool is_text = !format.is_binary() && format.family != Family::null;
  const auto changes_if = [](bool condition) { return condition ? Bearing::changes_format : Bearing::none; };
  if (name == "bool_true_representation" || name == "bool_false_representation") return changes_if(is_text);
  if (is_input) {
    if (name == "input_format_skip_unknown_fields") return Bearing::changes_format;
    if (name == "input_format_with_names_use_header") return changes_if(format.header != Header::none);
    if (name == "input_format_null_as_default" || name == "input_format_defaults_for_omitted_fields") {
      return changes_if(is_text);
    }
    if (name == "date_time_input_format") return is_text ? Bearing::general : Bearing::none;
  } else {
    // A JSON column is written as JSON in any text.
    if (name.starts_with("output_format_json_quote_")) return is_text ? Bearing::general : Bearing::none;
    if (name == "output_format_write_statistics") {
      return changes_if(format.family == Family::json || format.family == Family::json_compact);
    }
    if (name.starts_with("date_time_output_format") || name.starts_with("date_time_64_output_format") ||
        name == "output_format_decimal_trailing_zeros" || name == "interval_output_format") {
      return changes_if(is_text);
    }
  }

  if (!is_text || !name.starts_with(stem)) return Bearing::none;
  const auto is_named = [rest = name.substr(stem.size())](std::string_view other) { return rest.starts_with(other); };
  return std::ranges::any_of(narrow_setting_words, is_named) ? Bearing::none : Bearing::general;
}

/// A server takes `true` for `1`, and the words of a choice in any letter case.
bool means_value(std::string_view given, std::string_view value) {
  if (value == "0" || value == "1") return parse_flag(given) == parse_flag(value);
  return equal_ignoring_case(given, value);
}

bool is_usual(std::string_view name, std::string_view given) {
  return std::ranges::any_of(usual_setting_values, [&](const SettingValue& usual) {
    // The text of a Bool is written as it is given, so there its letter case counts.
    return usual.first == name &&
           (name.starts_with("bool_") ? given == usual.second : means_value(given, usual.second));
  });
}

/// Returns whether any option has this setting. `defaults` is the table of an object that is never changed.
bool apply_setting(std::string_view name, const std::string& given, const std::vector<BoundOption>& table,
                   const std::vector<BoundOption>& defaults) try {
  bool known = false;
  for (std::size_t i = 0; i < table.size(); ++i) {
    for (const FormatSetting& setting : table[i].option.settings) {
      if (setting.name != name || !(setting.value.empty() || means_value(given, setting.value))) continue;
      known = true;
      if (!table[i].has_value_of(defaults[i])) continue;
      table[i].set(setting.value.empty() ? given : std::string(setting.option_value));
    }
  }
  return known;
} catch (const Error& error) {
  fail(error.code(), "the setting {}: {}", name, error.reason());
}

template <typename Options>
std::vector<IgnoredSetting> apply_all_settings(const std::map<std::string, std::string>& settings, const Format& format,
                                               std::string_view direction, Options& options) {
  Options untouched;
  const std::vector<BoundOption> defaults = option_table(untouched);
  const std::vector<BoundOption> table = option_table(options);
  std::vector<IgnoredSetting> ignored;
  for (const auto& [name, given] : settings) {
    const Bearing bearing = bearing_of(name, format, direction);
    if (bearing == Bearing::none || is_usual(name, given) || apply_setting(name, given, table, defaults)) continue;
    ignored.push_back({name, bearing == Bearing::changes_format});
  }
  return ignored;
}

}  // namespace

Error IgnoredSetting::warning() const {
  return {ErrorCode::unsupported,
          fmt::format("the setting {} is ignored: colwire reads and writes the format itself, and lacks it",
                      excerpt(name))};
}

std::vector<IgnoredSetting> apply_settings(const std::map<std::string, std::string>& settings, const Format& format,
                                           InputOptions& options) {
  std::vector<IgnoredSetting> ignored = apply_all_settings(settings, format, "input", options);
  if (options.on_warning) {
    for (const IgnoredSetting& setting : ignored) options.on_warning(setting.warning());
  }
  return ignored;
}

std::vector<IgnoredSetting> apply_settings(const std::map<std::string, std::string>& settings, const Format& format,
                                           OutputOptions& options) {
  return apply_all_settings(settings, format, "output", options);
}

}  // namespace colwire::formats
