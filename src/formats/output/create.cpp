#include <colwire/formats.hpp>

#include <algorithm>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "formats/format_table.hpp"

namespace colwire::formats {
namespace {

void check(const OutputOptions& options) {
  if (std::ranges::find(Format::all(), *options.format) == Format::all().end()) {
    fail(ErrorCode::invalid_argument, "{} has no form with a header", Format{options.format->family}.name());
  }
  // Numbers and NULL are not quoted, so none of their characters can part fields.
  const char delimiter = options.csv_delimiter;
  if (is_letter(delimiter) || is_digit(delimiter) ||
      std::string_view("\"\r\n\\.-").find(delimiter) != std::string_view::npos) {
    fail(ErrorCode::invalid_argument,
         "expected a CSV delimiter that no bare value can hold, such as ',' or ';', found {}",
         excerpt({&delimiter, 1}));
  }
}

}  // namespace

Writer create_native(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  options.native.timezone = options.timezone;
  options.native.threads = options.threads;
  options.native.buffers = options.format->family == Family::buffers;
  return colwire::create(std::move(sink), schema, std::move(options.native));
}

Writer create(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options) {
  if (!options.format) options.format = Format{};
  check(options);
  Creator& create_in_format = *row_of(options.format->family).create;
  return create_in_format(std::move(sink), schema, std::move(options));
}

Writer create(const std::filesystem::path& path, const Schema& schema, OutputOptions options) {
  if (!options.format) options.format = Format::for_path(path);
  std::unique_ptr<Sink> sink = file_sink(path, options.threads);
  return formats::create(std::move(sink), schema, std::move(options));
}

}  // namespace colwire::formats
