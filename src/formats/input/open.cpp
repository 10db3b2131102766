#include <colwire/formats.hpp>

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "formats/input/block_filler.hpp"
#include "formats/input/encoding.hpp"
#include "formats/input/native_options.hpp"
#include "formats/input/renaming.hpp"
#include "parse/times.hpp"

namespace colwire::formats {
namespace {

void require_structure(const InputOptions& options) {
  if (options.structure) return;
  const std::string reason =
      fmt::format("the format {} does not carry the types of its columns", options.format->name());
  throw Error(ErrorCode::invalid_argument, reason).with({"to give them", "structure"});
}

bool is_text_input(Family family) {
  constexpr std::array families{Family::tsv,    Family::tsv_raw,       Family::csv,
                                Family::json,   Family::json_each_row, Family::json_compact_each_row,
                                Family::values, Family::json_compact};
  return std::ranges::count(families, family) != 0;
}

/// A source's name is only a hint: its bytes may have been unpacked, and a `.bin` may hold anything. So it counts only
/// where it gives a format that these options can read.
Format format_for_name(const std::string& name, const InputOptions& options) {
  constexpr Format native{Family::native};
  try {
    const Format format = Format::for_path(name).value_or(native);
    const bool has_rows = format.family == Family::row_binary || format.family == Family::buffers;
    const bool has_types = options.structure || format.header == Header::names_and_types;
    return !options.native.compressed && (is_text_input(format.family) || (has_rows && has_types)) ? format : native;
  } catch (const Error&) {
    return native;
  }
}

void check_text_options(const InputOptions& options) {
  if (!options.date_format.empty()) parse::check_date_format(options.date_format);
  if (options.thousands.find_first_of("0123456789+-") != std::string::npos) {
    fail(ErrorCode::invalid_argument, "{} cannot separate thousands", excerpt(options.thousands));
  }
  if (options.thousands != (options.decimal_comma ? "," : ".")) return;
  const Error error(ErrorCode::invalid_argument,
                    fmt::format("{} cannot separate both thousands and the fraction", excerpt(options.thousands)));
  throw options.decimal_comma ? error : error.with({"if the fraction follows a comma", "decimal_comma"});
}

Reader open_as(std::unique_ptr<Source> source, InputOptions options, FormatIs format_is) {
  if (options.structure && options.structure->empty())
    fail(ErrorCode::invalid_argument, "the structure has no columns");
  if (std::string_view("\"\r\n").find(options.csv_delimiter) != std::string_view::npos) {
    fail(ErrorCode::invalid_argument, "{} cannot be the delimiter of CSV", excerpt({&options.csv_delimiter, 1}));
  }
  if (is_columnar(*options.format)) {
    std::string name = source->name();
    Reader reader = colwire::open(std::move(source), native_options(options));
    return renamed(std::move(reader), std::move(name), std::move(options));
  }
  if (options.format->family == Family::row_binary) {
    if (options.format->header != Header::names_and_types) require_structure(options);
    return Reader(read_row_binary(std::move(source), std::move(options)));
  }
  if (!is_text_input(options.format->family)) {
    fail(ErrorCode::invalid_argument, "the format {} can only be written", options.format->name());
  }
  check_text_options(options);
  if (!options.encoding.empty()) source = decoded(std::move(source), options.encoding);
  return Reader(read_text(std::move(source), std::move(options), format_is));
}

}  // namespace

DecodeOptions native_options(InputOptions options) {
  const bool buffers = options.format->family == Family::buffers;
  if (buffers) require_structure(options);
  options.native.buffers_schema = buffers ? options.structure : std::nullopt;
  options.native.columns = buffers ? std::move(options.columns) : columns_by_old_names(options);
  options.native.limits = options.limits;
  options.native.threads = options.threads;
  return std::move(options.native);
}

Reader open(const std::filesystem::path& path, InputOptions options) {
  const FormatIs format_is = options.format ? FormatIs::named : FormatIs::guessed;
  if (!options.format) options.format = Format::for_path(path).value_or(Format{Family::native});
  return open_as(file_source(path), std::move(options), format_is);
}

Reader open(std::unique_ptr<Source> source, InputOptions options) {
  const FormatIs format_is = options.format ? FormatIs::named : FormatIs::guessed;
  if (!options.format) options.format = format_for_name(source->name(), options);
  return open_as(std::move(source), std::move(options), format_is);
}

}  // namespace colwire::formats
