#include <colwire/formats.hpp>

#include <utility>

#include "base/fail.hpp"
#include "formats/format_table.hpp"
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

/// A source's name is only a hint: its bytes may have been unpacked, and a `.bin` may hold anything. So it counts only
/// where it gives a format that these options can read.
Format format_for_name(const std::string& name, const InputOptions& options) {
  constexpr Format native{Family::native};
  try {
    const Format format = Format::for_path(name).value_or(native);
    const FormatRow& row = row_of(format.family);
    const bool has_types = row.types != Types::given || options.structure || format.header == Header::names_and_types;
    return !options.native.compressed && row.open != nullptr && has_types ? format : native;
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

}  // namespace

Reader open_as(std::unique_ptr<Source> source, InputOptions options, FormatIs format_is) {
  if (options.structure && options.structure->empty())
    fail(ErrorCode::invalid_argument, "the structure has no columns");
  if (std::string_view("\"\r\n").find(options.csv_delimiter) != std::string_view::npos) {
    fail(ErrorCode::invalid_argument, "{} cannot be the delimiter of CSV", excerpt({&options.csv_delimiter, 1}));
  }
  Opener* const open = row_of(options.format->family).open;
  if (open == nullptr) fail(ErrorCode::invalid_argument, "the format {} can only be written", options.format->name());
  return open(std::move(source), std::move(options), format_is);
}

Reader open_native(std::unique_ptr<Source> source, InputOptions options, FormatIs /*format_is*/) {
  std::string name = source->name();
  const auto name_loss = [name, on_loss = options.on_loss](const Loss& loss) {
    on_loss({loss.begin, loss.end, loss.cause.within({.source = name})});
  };
  Reader reader = options.on_loss ? salvage(std::move(source), native_options(options), name_loss)
                                  : colwire::open(std::move(source), native_options(options));
  return renamed(std::move(reader), std::move(name), std::move(options));
}

Reader open_row_binary(std::unique_ptr<Source> source, InputOptions options, FormatIs /*format_is*/) {
  if (options.format->header != Header::names_and_types) require_structure(options);
  return Reader(read_row_binary(std::move(source), std::move(options)));
}

Reader open_text(std::unique_ptr<Source> source, InputOptions options, FormatIs format_is) {
  check_text_options(options);
  if (!options.encoding.empty()) source = decoded(std::move(source), options.encoding);
  return Reader(read_text(std::move(source), std::move(options), format_is));
}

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
  options.format = format_of_file(options.format, path);
  const bool maps = options.memory_map && options.format->is_native();
  return open_as(maps ? mapped_file_source(path) : file_source(path), std::move(options), format_is);
}

Reader open(std::unique_ptr<Source> source, InputOptions options) {
  const FormatIs format_is = options.format ? FormatIs::named : FormatIs::guessed;
  if (!options.format) options.format = format_for_name(source->name(), options);
  return open_as(std::move(source), std::move(options), format_is);
}

}  // namespace colwire::formats
