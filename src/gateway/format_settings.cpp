#include "gateway/format_settings.hpp"

#include <colwire/options.hpp>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "framing/json.hpp"
#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

using formats::Family;
using formats::Format;

// General settings are let through, because clients send them with every request.
void refuse_ignored(const std::vector<formats::IgnoredSetting>& ignored, const Format& format,
                    std::string_view direction) {
  for (const formats::IgnoredSetting& setting : ignored) {
    if (!setting.changes_format) continue;
    refuse(cause::unsupported, "the gateway's {} {} has no setting {}; leave it out, or ask the server directly",
           format.name(), direction, excerpt(setting.name));
  }
}

Format format_called(std::string_view name) try { return Format::parse(name); } catch (const Error& error) {
  refuse(cause::unknown_format, "{}", error.reason());
}

bool is_utf8(std::string_view text) { return framing::to_valid_utf8(text) == text; }

[[noreturn]] void refuse_as_text(std::string_view what) {
  refuse(cause::bad_request, "JSONEachPacketString cannot carry {}, which may not be UTF-8; use JSONEachPacketBase64",
         what);
}

}  // namespace

bool has_progress_lines(std::string_view format_name) {
  return is_any(format_name, {"JSONEachRowWithProgress", "JSONCompactEachRowWithProgress"});
}

formats::OutputOptions output_options(const QueryRequest& request) {
  constexpr std::string_view in_band = "WithProgress";
  const std::string_view name = request.format;
  const Framing framing = request.delivery.framing;
  const std::size_t stem = name.size() - std::min(name.size(), in_band.size());
  if (framing != Framing::none && equal_ignoring_case(name.substr(stem), in_band)) {
    refuse(cause::bad_request, "the format {} has its own progress, which framing sends as packets; use {}",
           excerpt(name), excerpt(name.substr(0, stem)));
  }
  const Format format = format_called(has_progress_lines(name) ? name.substr(0, stem) : name);
  formats::OutputOptions options{.format = format};
  const std::vector<formats::IgnoredSetting> ignored = formats::apply_settings(request.settings, format, options);
  if (framing == Framing::json_each_packet_string) {
    if (format.is_binary() || format.family == Family::tsv_raw) refuse_as_text("the format " + format.name());
    if (!is_utf8({&options.csv_delimiter, 1})) refuse_as_text("this \"format_csv_delimiter\"");
    if (!is_utf8(options.null.value_or(""))) refuse_as_text("this text for NULL");
    for (const formats::IgnoredSetting& setting : ignored) {
      if (setting.changes_format && !is_utf8(request.text(setting.name)))
        refuse_as_text("this " + excerpt(setting.name));
    }
  }
  refuse_ignored(ignored, format, "output");
  options.native.revision = std::min(request.number("client_protocol_version"), newest_revision);
  return options;
}

void check_header(const Schema& schema, const Format& format, Framing framing) {
  if (framing != Framing::json_each_packet_string || format.family == Family::null) return;
  const Family family = format.family;
  const bool bare_rows = family == Family::tsv || family == Family::csv || family == Family::values ||
                         family == Family::json_compact_each_row;
  const bool writes_names = !bare_rows || format.header != formats::Header::none;
  // JSON has the names of a tuple's elements as keys.
  const bool is_json = family == Family::json || family == Family::json_compact || family == Family::json_each_row ||
                       family == Family::json_compact_each_row;
  const bool writes_types = format.header == formats::Header::names_and_types || is_json;
  for (const Field& field : schema) {
    if (writes_names && !is_utf8(field.name)) refuse_as_text("the column name " + excerpt(field.name));
    if (writes_types && !is_utf8(field.type.name())) refuse_as_text("the type " + excerpt(field.type.name()));
  }
}

formats::InputOptions input_options(const Settings& settings, std::string_view format_name) {
  const Format format = format_called(format_name);
  // A server takes such rows, and a request has no way to ask for that. But an exception object would be an empty row.
  formats::InputOptions options{.format = format, .errors_as_data = format.family != Family::json_each_row};
  refuse_ignored(formats::apply_settings(settings, format, options), format, "input");
  options.detect_header = options.detect_header.value_or(true);
  return options;
}

}  // namespace colwire::gateway
